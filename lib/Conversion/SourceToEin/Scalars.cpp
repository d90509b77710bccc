//===- Scalars.cpp - The language's casts and operators -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::arith;

namespace heddle::import {

//===----------------------------------------------------------------------===//
// Types and casts
//===----------------------------------------------------------------------===//

Type storedTypeOf(Builder &b, ElementType type) {
  switch (type) {
  case ElementType::F64:
    return b.getF64Type();
  case ElementType::F32:
    return b.getF32Type();
  case ElementType::F16:
    return b.getF16Type();
  case ElementType::BF16:
    return b.getBF16Type();
  case ElementType::F8E4M3:
    return b.getType<Float8E4M3FNType>();
  case ElementType::F8E5M2:
    return b.getType<Float8E5M2Type>();
  default:
    return b.getIntegerType(8 * byteSizeOf(type));
  }
}

Type valueTypeOf(Builder &b, ElementType type) {
  return type == ElementType::Bool ? b.getI1Type() : storedTypeOf(b, type);
}

Value fromStored(ScalarBuilder &b, Value value, ElementType type) {
  return type == ElementType::Bool ? b.compare(CmpIPredicate::ne, value, 0)
                                   : value;
}

Value toStored(ScalarBuilder &b, Value value, ElementType type) {
  return type == ElementType::Bool ? b.make<ExtUIOp>(b.getI8Type(), value)
                                   : value;
}

static bool isUnsigned(ElementType type) {
  return type == ElementType::U8 || type == ElementType::Bool;
}

static unsigned widthOf(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

/// Converts an integer to a float of its own width. An inexact result is odd,
/// so that rounding it again is the same as rounding only once.
static Value convertRoundingToOdd(ScalarBuilder &b, Value value) {
  FloatType type = widthOf(value) == 64 ? b.getF64Type() : b.getF32Type();
  unsigned precision = type.getFPMantissaWidth();
  int64_t low = (int64_t(1) << (widthOf(value) - precision)) - 1;
  int64_t limit = int64_t(1) << precision;
  Value exact =
      b.compare(CmpIPredicate::ult, b.with<AddIOp>(value, limit), 2 * limit);
  Value sticky = b.with<AddIOp>(b.with<AndIOp>(value, low), low);
  Value odd = b.with<AndIOp>(b.make<OrIOp>(value, sticky), ~low);
  return b.make<SIToFPOp>(type, b.select(exact, value, odd));
}

static bool isWidenedByte(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<ExtSIOp, ExtUIOp>(op) &&
         widthOf(op->getOperand(0)) <= 8;
}

static Value convertFloat(ScalarBuilder &b, Value value, ElementType to) {
  Type type = valueTypeOf(b, to);
  if (value.getType() == type)
    return value;
  if (to == ElementType::Bool)
    return b.compare(CmpFPredicate::UNE, value, b.zero(value.getType()));
  if (!isFloat(to) || byteSizeOf(to) == 1)
    return b.make<ein::SaturateOp>(type, value, isUnsigned(to));
  if (widthOf(value) < type.getIntOrFloatBitWidth())
    return b.make<ExtFOp>(type, value);
  return b.make<TruncFOp>(type, value);
}

Value convert(ScalarBuilder &b, Value value, ElementType from, ElementType to) {
  if (from == to)
    return value;
  if (isFloat(from))
    return convertFloat(b, value, to);
  if (to == ElementType::Bool)
    return b.compare(CmpIPredicate::ne, value, 0);

  if (isFloat(to)) {
    // The other narrow floats overflow before `f32` has to round.
    if (to == ElementType::BF16 && widthOf(value) > 8 && !isWidenedByte(value))
      return convertFloat(b, convertRoundingToOdd(b, value), to);
    Type wide = valueTypeOf(b, ast::computeTypeOf(to));
    return convertFloat(b,
                        isUnsigned(from) ? b.make<UIToFPOp>(wide, value)
                                         : b.make<SIToFPOp>(wide, value),
                        to);
  }

  Type type = valueTypeOf(b, to);
  if (widthOf(value) > type.getIntOrFloatBitWidth())
    return b.make<TruncIOp>(type, value);
  return isUnsigned(from) ? b.make<ExtUIOp>(type, value)
                          : b.make<ExtSIOp>(type, value);
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

namespace {
/// `//` and `%` of floats. Both start from the exact remainder.
class FloatDivision {
public:
  FloatDivision(ScalarBuilder &b, Value x, Value y)
      : b(b), x(x), y(y), zero(b.zero(x.getType())),
        truncated(b.make<RemFOp>(x, y)) {
    Value signsDiffer =
        b.make<XOrIOp>(b.compare(CmpFPredicate::OLT, truncated, zero),
                       b.compare(CmpFPredicate::OLT, y, zero));
    overshot = b.make<AndIOp>(b.compare(CmpFPredicate::UNE, truncated, zero),
                              signsDiffer);
  }

  Value remainder() {
    Value result = b.select(overshot, b.make<AddFOp>(truncated, y), truncated);
    return b.make<math::CopySignOp>(result, y);
  }

  Value quotient() {
    Value one = b.real(x.getType(), 1);
    Value near = b.make<DivFOp>(b.make<SubFOp>(x, truncated), y);
    near = b.select(overshot, b.make<SubFOp>(near, one), near);
    // The division may have missed the integer by a rounding error.
    Value below = b.make<math::FloorOp>(near);
    Value closerAbove =
        b.compare(CmpFPredicate::OGT, b.make<SubFOp>(near, below),
                  b.real(x.getType(), 0.5));
    Value whole = b.select(closerAbove, b.make<AddFOp>(below, one), below);
    Value plain = b.make<DivFOp>(x, y);
    return b.select(b.compare(CmpFPredicate::OEQ, y, zero), plain,
                    b.make<math::CopySignOp>(whole, plain));
  }

private:
  ScalarBuilder &b;
  Value x, y, zero, truncated, overshot;
};
} // namespace

static Value applyToFloats(ScalarBuilder &b, ast::Op op, Value x, Value y) {
  using enum ast::Op;
  // clang-format off
  switch (op) {
  case Neg:          return b.make<NegFOp>(x);
  case Abs:          return b.make<math::AbsFOp>(x);
  case Exp:          return b.make<math::ExpOp>(x);
  case Exp2:         return b.make<math::Exp2Op>(x);
  case Expm1:        return b.make<math::ExpM1Op>(x);
  case Log:          return b.make<math::LogOp>(x);
  case Log2:         return b.make<math::Log2Op>(x);
  case Log1p:        return b.make<math::Log1pOp>(x);
  case Sqrt:         return b.make<math::SqrtOp>(x);
  case Rsqrt:        return b.make<math::RsqrtOp>(x);
  case Tanh:         return b.make<math::TanhOp>(x);
  case Erf:          return b.make<math::ErfOp>(x);
  case Erfc:         return b.make<math::ErfcOp>(x);
  case Sin:          return b.make<math::SinOp>(x);
  case Cos:          return b.make<math::CosOp>(x);
  case Floor:        return b.make<math::FloorOp>(x);
  case Ceil:         return b.make<math::CeilOp>(x);
  case Round:        return b.make<math::RoundEvenOp>(x);
  case Add:          return b.make<AddFOp>(x, y);
  case Sub:          return b.make<SubFOp>(x, y);
  case Mul:          return b.make<MulFOp>(x, y);
  case FloorDiv:     return FloatDivision(b, x, y).quotient();
  case Mod:          return FloatDivision(b, x, y).remainder();
  case Min:          return b.make<MinimumFOp>(x, y);
  case Max:          return b.make<MaximumFOp>(x, y);
  case Div:          return b.make<DivFOp>(x, y);
  case Pow:          return b.make<math::PowFOp>(x, y);
  case Equal:        return b.compare(CmpFPredicate::OEQ, x, y);
  case NotEqual:     return b.compare(CmpFPredicate::UNE, x, y);
  case Less:         return b.compare(CmpFPredicate::OLT, x, y);
  case LessEqual:    return b.compare(CmpFPredicate::OLE, x, y);
  case Greater:      return b.compare(CmpFPredicate::OGT, x, y);
  case GreaterEqual: return b.compare(CmpFPredicate::OGE, x, y);
  default:           llvm_unreachable("not an operator on floats");
  }
  // clang-format on
}

/// `arith` leaves a shift by the width or more undefined.
static Value shift(ScalarBuilder &b, ast::Op op, Value x, Value count) {
  Value inRange = b.compare(CmpIPredicate::ult, count, widthOf(x));
  count = b.select(inRange, count, b.integer(x.getType(), widthOf(x) - 1));
  if (op == ast::Op::ShiftRight)
    return b.make<ShRSIOp>(x, count);
  return b.select(inRange, b.make<ShLIOp>(x, count), b.zero(x.getType()));
}

static Value applyToIntegers(ScalarBuilder &b, ast::Op op, Value x, Value y) {
  using enum ast::Op;
  // clang-format off
  switch (op) {
  case Neg:          return b.make<SubIOp>(b.zero(x.getType()), x);
  case Abs:          return b.make<MaxSIOp>(x, apply(b, Neg, x));
  case Not:          return b.with<XOrIOp>(x, 1);
  case Add:          return b.make<AddIOp>(x, y);
  case Sub:          return b.make<SubIOp>(x, y);
  case Mul:          return b.make<MulIOp>(x, y);
  case FloorDiv:     return b.make<ein::FloorDivOp>(x, y);
  case Mod:          return b.make<ein::ModOp>(x, y);
  case Min:          return b.make<MinSIOp>(x, y);
  case Max:          return b.make<MaxSIOp>(x, y);
  case BitAnd:       return b.make<AndIOp>(x, y);
  case BitOr:        return b.make<OrIOp>(x, y);
  case BitXor:       return b.make<XOrIOp>(x, y);
  case ShiftLeft:
  case ShiftRight:   return shift(b, op, x, y);
  case Equal:        return b.compare(CmpIPredicate::eq, x, y);
  case NotEqual:     return b.compare(CmpIPredicate::ne, x, y);
  case Less:         return b.compare(CmpIPredicate::slt, x, y);
  case LessEqual:    return b.compare(CmpIPredicate::sle, x, y);
  case Greater:      return b.compare(CmpIPredicate::sgt, x, y);
  case GreaterEqual: return b.compare(CmpIPredicate::sge, x, y);
  default:           llvm_unreachable("not an operator on integers");
  }
  // clang-format on
}

Value apply(ScalarBuilder &b, ast::Op op, ValueRange operands) {
  Value x = operands.front(), y = operands.back();
  return isa<FloatType>(x.getType()) ? applyToFloats(b, op, x, y)
                                     : applyToIntegers(b, op, x, y);
}

} // namespace heddle::import
