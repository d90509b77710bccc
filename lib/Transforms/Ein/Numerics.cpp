//===- Numerics.cpp - Arithmetic that GPUs lack ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numerics.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace mlir::arith;

namespace heddle::ein {

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

static std::optional<APInt> positiveConstant(Value value) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      constant.isStrictlyPositive())
    return constant;
  return std::nullopt;
}

Value buildFloorDiv(ScalarBuilder &b, Value lhs, Value rhs) {
  Type type = lhs.getType();
  if (std::optional<APInt> divisor = positiveConstant(rhs)) {
    if (divisor->isPowerOf2())
      return b.with<ShRSIOp>(lhs, divisor->logBase2());
    // For a negative x, x // d is ~(~x / d).
    Value sign = b.with<ShRSIOp>(lhs, type.getIntOrFloatBitWidth() - 1);
    return b.make<XOrIOp>(b.make<DivUIOp>(b.make<XOrIOp>(lhs, sign), rhs),
                          sign);
  }

  // Dividing by -1, 0 or 1 is multiplying by it, which is never undefined.
  Value trivial = b.compare(CmpIPredicate::ule, b.with<AddIOp>(rhs, 1), 2);
  Value divisor = b.select(trivial, b.integer(type, 1), rhs);
  Value quotient = b.make<DivSIOp>(lhs, divisor);
  Value inexact =
      b.compare(CmpIPredicate::ne, b.make<MulIOp>(quotient, divisor), lhs);
  Value negative = b.compare(CmpIPredicate::slt, b.make<XOrIOp>(lhs, rhs), 0);
  Value floored = b.select(b.make<AndIOp>(inexact, negative),
                           b.with<SubIOp>(quotient, 1), quotient);
  return b.select(trivial, b.make<MulIOp>(lhs, rhs), floored);
}

Value buildMod(ScalarBuilder &b, Value lhs, Value rhs) {
  std::optional<APInt> divisor = positiveConstant(rhs);
  if (divisor && divisor->isPowerOf2())
    return b.make<AndIOp>(lhs, b.integer(lhs.getType(), *divisor - 1));
  Value remainder =
      b.make<SubIOp>(lhs, b.make<MulIOp>(buildFloorDiv(b, lhs, rhs), rhs));
  if (divisor)
    return remainder;
  return b.select(b.compare(CmpIPredicate::eq, rhs, 0), rhs, remainder);
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

Value buildFloatToInteger(ScalarBuilder &b, Value value, Type type,
                          bool isUnsigned) {
  unsigned width = type.getIntOrFloatBitWidth();
  APInt lowest =
      isUnsigned ? APInt::getMinValue(width) : APInt::getSignedMinValue(width);
  // Compare with powers of two, which floats hold exactly.
  double end = std::ldexp(1.0, isUnsigned ? width : width - 1);
  Value tooHigh =
      b.compare(CmpFPredicate::OGE, value, b.real(value.getType(), end));
  Value tooLow = b.compare(CmpFPredicate::OLE, value,
                           b.real(value.getType(), isUnsigned ? 0 : -end));
  Value result = isUnsigned ? b.make<FPToUIOp>(type, value)
                            : b.make<FPToSIOp>(type, value);
  result = b.select(tooHigh, b.integer(type, ~lowest), result);
  result = b.select(tooLow, b.integer(type, lowest), result);
  return b.select(b.isNaN(value), b.zero(type), result);
}

Value buildRoundTf32(ScalarBuilder &b, Value value) {
  // Truncate, as tensor cores do, but never a NaN to an infinity.
  Value bits = b.with<AndIOp>(b.bitcast(b.getI32Type(), value), ~0x1fff);
  return b.select(b.isNaN(value), value, b.bitcast(value.getType(), bits));
}

namespace {
struct FloatFormat {
  explicit FloatFormat(Type type)
      : FloatFormat(cast<FloatType>(type).getFloatSemantics()) {}
  explicit FloatFormat(const llvm::fltSemantics &semantics)
      : width(APFloat::semanticsSizeInBits(semantics)),
        fractionBits(APFloat::semanticsPrecision(semantics) - 1),
        bias(1 - APFloat::semanticsMinExponent(semantics)),
        largest(APFloat::getLargest(semantics).bitcastToAPInt()) {}

  /// The encoding of a normal power of two.
  int64_t encodePower(int64_t exponent) const {
    return (exponent + bias) << fractionBits;
  }

  int64_t width, fractionBits, bias;
  APInt largest;
};
} // namespace

constexpr int64_t f8Sign = 0x80, f8NaN = 0x7f;

static Value buildF8ToF16(ScalarBuilder &b, Value value) {
  Type f16 = b.getF16Type();
  Value code = b.make<ExtUIOp>(b.getI16Type(), b.bitcast(b.getI8Type(), value));
  Value high = b.with<ShLIOp>(code, 8);
  if (isa<Float8E5M2Type>(value.getType()))
    return b.bitcast(f16, high);

  // Give the exponent a fifth bit. Scaling then corrects the bias, for
  // subnormal numbers too.
  Value widened = b.with<AndIOp>(b.with<ShRSIOp>(high, 1), ~0x4000);
  Value scaled = b.make<MulFOp>(b.bitcast(f16, widened), b.real(f16, 256));
  Value nan = b.compare(CmpIPredicate::eq, b.with<AndIOp>(code, f8NaN), f8NaN);
  return b.select(nan, b.real(f16, NAN), scaled);
}

Value buildFromF8(ScalarBuilder &b, Value value, Type type) {
  Value half = buildF8ToF16(b, value);
  if (type.isF16())
    return half;
  if (type.isBF16())
    return b.make<TruncFOp>(type, b.make<ExtFOp>(b.getF32Type(), half));
  return b.make<ExtFOp>(type, half);
}

Value buildToF8(ScalarBuilder &b, Value value, Type type, bool saturate) {
  if (value.getType().getIntOrFloatBitWidth() < 32)
    value = b.make<ExtFOp>(b.getF32Type(), value);
  Type wideType = value.getType();
  FloatFormat wide(wideType), narrow(type);
  Type word = b.getIntegerType(wide.width);
  Value bits = b.bitcast(word, value);
  Value magnitude = b.make<AndIOp>(
      bits, b.integer(word, APInt::getSignedMaxValue(wide.width)));

  // A normal result: change the bias, and round the dropped bits to even.
  int64_t dropped = wide.fractionBits - narrow.fractionBits;
  Value odd = b.with<AndIOp>(b.with<ShRUIOp>(magnitude, dropped), 1);
  int64_t offset =
      (int64_t(1) << (dropped - 1)) - 1 - wide.encodePower(-narrow.bias);
  Value normal = b.with<ShRUIOp>(
      b.with<AddIOp>(b.make<AddIOp>(magnitude, odd), offset), dropped);

  // A subnormal one: adding a number whose last place is worth one step of the
  // result makes the adder do the rounding.
  int64_t minExponent = 1 - narrow.bias;
  Value anchor = b.integer(word, wide.encodePower(minExponent + dropped));
  Value sum = b.make<AddFOp>(b.bitcast(wideType, magnitude),
                             b.bitcast(wideType, anchor));
  Value subnormal = b.make<SubIOp>(b.bitcast(word, sum), anchor);

  Value code = b.select(
      b.compare(CmpIPredicate::ult, magnitude, wide.encodePower(minExponent)),
      subnormal, normal);
  code = b.with<MinUIOp>(code, narrow.largest.getZExtValue() + !saturate);
  code = b.select(b.isNaN(value), b.integer(word, f8NaN), code);
  Value sign = b.with<AndIOp>(b.with<ShRUIOp>(bits, wide.width - 8), f8Sign);
  return b.bitcast(type,
                   b.make<TruncIOp>(b.getI8Type(), b.make<OrIOp>(code, sign)));
}

} // namespace heddle::ein
