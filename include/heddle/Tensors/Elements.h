//===- Elements.h - Read, round and write elements ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every float type is a subset of double and every integer type of int64_t, so
// elements travel as one of those two. Conversions are the language's casts,
// and round once.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_ELEMENTS_H
#define HEDDLE_TENSORS_ELEMENTS_H

#include "heddle/Runtime/ElementType.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace heddle {

/// A binary float format no wider than double.
struct FloatFormat {
  int fractionBits;
  /// The exponent of the smallest normal number.
  int minExponent;
  double largest;
  /// Overflow gives `largest` instead of infinity.
  bool saturates = false;

  static const FloatFormat &of(ElementType type);
  static const FloatFormat &tf32();

  /// The distance between neighbouring values of this \p magnitude.
  double spacingAt(double magnitude) const {
    constexpr uint64_t exponentMask = uint64_t(0x7ff) << 52;
    double binade = std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) &
                                          exponentMask);
    return std::clamp(binade, powerOfTwo(minExponent), largest) *
           powerOfTwo(-fractionBits);
  }

  /// The nearest value of this format; a tie goes to the even one.
  double round(double value) const {
    if (fractionBits == std::numeric_limits<double>::digits - 1)
      return value;
    // Adding a number whose last place is the format's makes the processor
    // round there.
    double shift = spacingAt(value) * 0x1p52;
    double rounded = (std::abs(value) + shift) - shift;
    double overflow =
        saturates ? largest : std::numeric_limits<double>::infinity();
    return std::copysign(rounded > largest ? overflow : rounded, value);
  }

  /// As round, without the error of first making a double of \p value.
  double roundInteger(int64_t value) const;

  static double powerOfTwo(int exponent) {
    return std::bit_cast<double>(uint64_t(exponent + 1023) << 52);
  }
};

/// The range of an integer type or of bool.
int64_t lowestOf(ElementType type);
int64_t highestOf(ElementType type);

/// Casts to an integer type, which wraps, or to bool.
int64_t wrapInteger(ElementType type, int64_t value);
/// Casts to an integer type, which truncates, saturates and makes NaN 0, or to
/// bool.
int64_t truncateFloat(ElementType type, double value);

/// Reads \p count elements that lie \p stride elements apart. The first form
/// takes any type, and the second any but a float.
void loadElements(ElementType type, const void *first, int64_t stride,
                  int64_t count, double *values);
void loadElements(ElementType type, const void *first, int64_t stride,
                  int64_t count, int64_t *values);

template <typename T>
T loadElement(ElementType type, const void *element) {
  T value;
  loadElements(type, element, 0, 1, &value);
  return value;
}

/// Casts \p value to \p type and writes it.
void storeElement(ElementType type, void *element, double value);
void storeElement(ElementType type, void *element, int64_t value);

/// Writes a value from outside a program to a float \p type. Unlike a cast, it
/// keeps an infinity in f8e5m2.
void convertElement(ElementType type, void *element, double value);

} // namespace heddle

#endif // HEDDLE_TENSORS_ELEMENTS_H
