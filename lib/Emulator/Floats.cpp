//===- Floats.cpp - One number of a floating-point type -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Floats.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace heddle::emu;

namespace {
struct Format {
  int exponentBits, fractionBits;
  /// Unused bits below the fraction.
  int padding = 0;
  bool hasInfinity = true;

  int minExponent() const { return 2 - (1 << (exponentBits - 1)); }
  uint64_t sign() const { return uint64_t(1) << (exponentBits + fractionBits); }
  uint64_t nan() const { return sign() - 1; }
  /// The magnitude after the largest finite one.
  uint64_t overflow() const {
    return hasInfinity ? sign() - (uint64_t(1) << fractionBits) : nan();
  }
};
} // namespace

static Format formatOf(ScalarType type) {
  switch (type.kind) {
  case ScalarType::Kind::BFloat:
    return {8, 7};
  case ScalarType::Kind::TF32:
    return {8, 10, 13};
  case ScalarType::Kind::E4M3:
    return {4, 3, 0, false};
  case ScalarType::Kind::E5M2:
    return {5, 2};
  default:
    return type.bits == 16 ? Format{5, 10} : Format{8, 23};
  }
}

static double powerOfTwo(int exponent) {
  return std::bit_cast<double>(uint64_t(exponent + 1023) << 52);
}

double heddle::emu::decodeFloat(ScalarType type, uint64_t bits) {
  if (type.bits == 64)
    return std::bit_cast<double>(bits);
  if (type.bits == 32 && type.kind == ScalarType::Kind::Float)
    return std::bit_cast<float>(uint32_t(bits));
  Format format = formatOf(type);
  bits >>= format.padding;
  uint64_t magnitude = bits & (format.sign() - 1);
  double value = NAN;
  if (magnitude < format.overflow()) {
    int binade = std::max(int(magnitude >> format.fractionBits) - 1, 0);
    value = double(magnitude - (uint64_t(binade) << format.fractionBits)) *
            powerOfTwo(binade + format.minExponent() - format.fractionBits);
  } else if (magnitude == format.overflow() && format.hasInfinity) {
    value = INFINITY;
  }
  return bits & format.sign() ? -value : value;
}

/// Whether a magnitude of \p whole steps and \p rest of another grows.
static bool roundsAway(Rounding rounding, bool isNegative, uint64_t whole,
                       double rest) {
  switch (rounding) {
  case Rounding::NearestEven:
    return rest > 0.5 || (rest == 0.5 && whole % 2);
  case Rounding::NearestAway:
    return rest >= 0.5;
  case Rounding::Down:
    return rest > 0 && isNegative;
  case Rounding::Up:
    return rest > 0 && !isNegative;
  case Rounding::Zero:
    break;
  }
  return false;
}

static uint64_t encodeMagnitude(Format format, double value,
                                Rounding rounding) {
  if (std::isinf(value))
    return format.overflow();
  int exponent =
      std::max(int(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023,
               format.minExponent());
  double steps = std::abs(value) / powerOfTwo(exponent - format.fractionBits);
  auto whole = uint64_t(steps);
  // A carry out of the fraction lands in the exponent, where it belongs.
  uint64_t magnitude =
      (uint64_t(exponent - format.minExponent()) << format.fractionBits) +
      whole + roundsAway(rounding, value < 0, whole, steps - double(whole));
  if (magnitude < format.overflow())
    return magnitude;
  return format.overflow() - !roundsAway(rounding, value < 0, 0, 1);
}

uint64_t heddle::emu::encodeFloat(ScalarType type, double value,
                                  Rounding rounding, bool saturateFinite) {
  if (type.bits == 64)
    return std::bit_cast<uint64_t>(value);
  Format format = formatOf(type);
  if (std::isnan(value))
    return format.nan() << format.padding;
  uint64_t magnitude = std::min(encodeMagnitude(format, value, rounding),
                                format.overflow() - saturateFinite);
  return (magnitude | (std::signbit(value) ? format.sign() : 0))
         << format.padding;
}

double heddle::emu::flushSubnormal(ScalarType type, double value) {
  int exponent = type.bits == 64 ? -1022 : formatOf(type).minExponent();
  return std::abs(value) < powerOfTwo(exponent) ? std::copysign(0.0, value)
                                                : value;
}
