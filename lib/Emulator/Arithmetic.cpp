//===- Arithmetic.cpp - What the arithmetic instructions share ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <cfenv>
#include <cmath>

using namespace heddle::emu;

uint64_t FloatFormat::write(double value) const {
  if (saturates)
    value = value > 0 ? std::min(value, 1.0) : 0;
  if (rectifies && value <= 0)
    value = 0;
  // The hardware flushes what would be subnormal if the exponent had no floor.
  if (flushes &&
      flushSubnormal(type,
                     decodeFloat(type, encodeFloat(type, 2 * value, rounding)) /
                         2) == 0)
    value = std::copysign(0.0, value);
  return encodeFloat(type, value, rounding, staysFinite);
}

/// Rounds to the neighbour with an odd last bit, which a second rounding to
/// fewer bits cannot take for a tie or an exact result.
static double addToOdd(double a, double b) {
  double sum = a + b;
  double fromB = sum - a;
  double error = (a - (sum - fromB)) + (b - fromB);
  if (!std::isfinite(sum) || error == 0)
    return sum;
  bool isTooLarge = (error < 0) != (sum < 0);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(sum) - isTooLarge) | 1);
}

double FloatFormat::multiplyAdd(double a, double b, double c) const {
  if (type.bits == 64)
    return rounded(
        [](double x, double y, double z) { return std::fma(x, y, z); }, a, b,
        c);
  // Terms that cancel give -0 when rounding down.
  return rounding == Rounding::Down ? -addToOdd(-a * b, -c)
                                    : addToOdd(a * b, c);
}

double FloatFormat::rounded(double (*body)(double, double, double), double a,
                            double b, double c) const {
  if (type.bits < 64 || rounding == Rounding::NearestEven)
    return body(a, b, c);
  std::fesetround(rounding == Rounding::Zero   ? FE_TOWARDZERO
                  : rounding == Rounding::Down ? FE_DOWNWARD
                                               : FE_UPWARD);
  // An opaque call cannot be moved across the changes of mode.
  auto *volatile opaque = body;
  double result = opaque(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

void heddle::emu::decodeArithmetic(Decoder &decoder) {
  auto find = [&](const Operations &operations) {
    auto found = operations.find(decoder.name());
    return found == operations.end() ? nullptr : found->second;
  };
  if (Operation choice = find(choiceOperations()))
    return choice(decoder, decoder.type());
  Operation onIntegers = find(integerOperations());
  Operation onBits = find(bitOperations());
  Operation onFloats = find(floatOperations());
  if (!onIntegers && !onBits && !onFloats)
    return;
  ScalarType type = decoder.type();
  decoder.expect(type.bits != 8 && type.kind != ScalarType::Kind::TF32);
  if (type.isFloat()) {
    if (onFloats)
      onFloats(decoder, type);
  } else if (onIntegers && type.kind != ScalarType::Kind::Predicate) {
    onIntegers(decoder, type);
  } else if (onBits && type.count == 1) {
    onBits(decoder, type);
  }
}
