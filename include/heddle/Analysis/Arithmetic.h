//===- Arithmetic.h - Writing integer arithmetic --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_ANALYSIS_ARITHMETIC_H
#define HEDDLE_ANALYSIS_ARITHMETIC_H

#include "Ein/ScalarBuilder.h"

namespace heddle {

/// A builder for the integer arithmetic that passes emit, folded as it goes. An
/// operand may be a number, which takes the type of the other.
class Arithmetic : public ein::ScalarBuilder {
public:
  using ScalarBuilder::ScalarBuilder;
  /// Inserts before \p op, at its location.
  explicit Arithmetic(mlir::Operation *op) : ScalarBuilder(op->getLoc(), op) {}

  mlir::Value i32(int64_t value) { return integer(getI32Type(), value); }
  mlir::Value i64(int64_t value) { return index(value); }

  /// Truncates or sign-extends.
  mlir::Value convert(mlir::Value value, mlir::Type type) {
    if (value.getType() == type)
      return value;
    if (value.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
      return createOrFold<mlir::arith::TruncIOp>(type, value);
    return createOrFold<mlir::arith::ExtSIOp>(type, value);
  }
  mlir::Value widen(mlir::Value value) { return convert(value, getI64Type()); }

  mlir::Value add(mlir::Value a, auto b) {
    return binary<mlir::arith::AddIOp>(a, b);
  }
  mlir::Value sub(mlir::Value a, auto b) {
    return binary<mlir::arith::SubIOp>(a, b);
  }
  mlir::Value mul(mlir::Value a, auto b) {
    return binary<mlir::arith::MulIOp>(a, b);
  }
  mlir::Value min(mlir::Value a, auto b) {
    return binary<mlir::arith::MinSIOp>(a, b);
  }
  mlir::Value max(mlir::Value a, auto b) {
    return binary<mlir::arith::MaxSIOp>(a, b);
  }
  mlir::Value bitAnd(mlir::Value a, auto b) {
    return binary<mlir::arith::AndIOp>(a, b);
  }
  mlir::Value bitXor(mlir::Value a, auto b) {
    return binary<mlir::arith::XOrIOp>(a, b);
  }
  mlir::Value shiftLeft(mlir::Value a, auto b) {
    return binary<mlir::arith::ShLIOp>(a, b);
  }
  /// These three take values that are not negative.
  mlir::Value div(mlir::Value a, auto b) {
    return binary<mlir::arith::DivUIOp>(a, b);
  }
  mlir::Value rem(mlir::Value a, auto b) {
    return binary<mlir::arith::RemUIOp>(a, b);
  }
  mlir::Value shiftRight(mlir::Value a, auto b) {
    return binary<mlir::arith::ShRUIOp>(a, b);
  }
  mlir::Value ceilDiv(mlir::Value a, int64_t b) {
    return div(add(a, b - 1), b);
  }

  mlir::Value equal(mlir::Value a, auto b) {
    return compare(Predicate::eq, a, b);
  }
  mlir::Value less(mlir::Value a, auto b) {
    return compare(Predicate::slt, a, b);
  }
  mlir::Value greater(mlir::Value a, auto b) {
    return compare(Predicate::sgt, a, b);
  }
  /// Whether 0 <= \p a < \p extent.
  mlir::Value within(mlir::Value a, auto extent) {
    return compare(Predicate::ult, a, extent);
  }
  /// A null condition is true.
  mlir::Value both(mlir::Value a, mlir::Value b) {
    return !a ? b : !b ? a : bitAnd(a, b);
  }

private:
  template <typename OpT>
  mlir::Value binary(mlir::Value a, mlir::Value b) {
    return make<OpT>(a, b);
  }
  template <typename OpT>
  mlir::Value binary(mlir::Value a, int64_t b) {
    return with<OpT>(a, b);
  }
};

} // namespace heddle

#endif // HEDDLE_ANALYSIS_ARITHMETIC_H
