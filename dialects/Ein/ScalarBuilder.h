//===- ScalarBuilder.h - Short spellings of scalar ops --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_SCALARBUILDER_H
#define HEDDLE_DIALECTS_EIN_SCALARBUILDER_H

#include "Ein/Ein.h"

namespace heddle::ein {

/// Builds stages and their scalar bodies at one location, folding what it can.
class ScalarBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Predicate = mlir::arith::CmpIPredicate;
  using FloatPredicate = mlir::arith::CmpFPredicate;

  template <typename Op, typename... Args>
  mlir::Value make(Args &&...args) {
    return createOrFold<Op>(std::forward<Args>(args)...);
  }

  /// The low bits of \p value, as a constant.
  mlir::Value integer(mlir::Type type, int64_t value) {
    return integer(type, llvm::APInt(64, value, /*isSigned=*/true)
                             .sextOrTrunc(type.getIntOrFloatBitWidth()));
  }
  mlir::Value integer(mlir::Type type, const llvm::APInt &value) {
    return constant(getIntegerAttr(type, value));
  }
  mlir::Value index(int64_t value) { return integer(getI64Type(), value); }
  mlir::Value real(mlir::Type type, double value) {
    return constant(getFloatAttr(type, value));
  }
  mlir::Value zero(mlir::Type type) { return constant(getZeroAttr(type)); }
  mlir::Value constant(mlir::TypedAttr value) {
    return mlir::arith::ConstantOp::create(*this, value);
  }

  /// An integer op whose right operand is a constant.
  template <typename Op>
  mlir::Value with(mlir::Value lhs, int64_t rhs) {
    return make<Op>(lhs, integer(lhs.getType(), rhs));
  }
  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs) {
    return make<mlir::arith::CmpIOp>(predicate, lhs, rhs);
  }
  mlir::Value compare(Predicate predicate, mlir::Value lhs, int64_t rhs) {
    return compare(predicate, lhs, integer(lhs.getType(), rhs));
  }
  mlir::Value compare(FloatPredicate predicate, mlir::Value lhs,
                      mlir::Value rhs) {
    return make<mlir::arith::CmpFOp>(predicate, lhs, rhs);
  }
  mlir::Value isNaN(mlir::Value value) {
    return compare(FloatPredicate::UNO, value, value);
  }
  mlir::Value select(mlir::Value condition, mlir::Value a, mlir::Value b) {
    return make<mlir::arith::SelectOp>(condition, a, b);
  }
  mlir::Value bitcast(mlir::Type type, mlir::Value value) {
    return make<mlir::arith::BitcastOp>(type, value);
  }

  /// Whether \p subscripts are all inside \p extents, which are not negative.
  mlir::Value inside(mlir::ValueRange subscripts, mlir::ValueRange extents);

  mlir::Value load(mlir::Value tensor, mlir::ValueRange subscripts,
                   mlir::Value padding = {}, bool checked = false);
  void store(mlir::Value value, mlir::Value tensor, mlir::ValueRange subscripts,
             bool checked = false);
  mlir::Value temporary(const llvm::Twine &name, mlir::Type element,
                        mlir::ValueRange extents);

  // The blocks of these have their arguments, and no ops.
  StageOp stage(const llvm::Twine &name,
                llvm::ArrayRef<llvm::StringRef> indices,
                mlir::ValueRange extents);
  ReduceOp reduce(llvm::ArrayRef<llvm::StringRef> indices,
                  mlir::ValueRange lower, mlir::ValueRange upper,
                  mlir::ValueRange inits);
};

} // namespace heddle::ein

#endif // HEDDLE_DIALECTS_EIN_SCALARBUILDER_H
