//===- Hoisting.h - Giving a reduction a stage of its own -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_EIN_HOISTING_H
#define HEDDLE_LIB_TRANSFORMS_EIN_HOISTING_H

#include "Stages.h"

namespace heddle::ein {

/// Whether none of the ranges of \p indices is empty.
mlir::Value buildHasPoints(ScalarBuilder &b, llvm::ArrayRef<Index> indices);

/// Gives what \p body builds if \p condition holds, and else zeros.
mlir::ValueRange buildOnlyIf(ScalarBuilder &b, mlir::Value condition,
                             mlir::TypeRange types,
                             llvm::function_ref<mlir::Operation *()> body);

/// Moves a reduction to a new stage, over the enclosing indices that it uses.
class Hoisting {
public:
  explicit Hoisting(ReduceOp reduce);

  bool isPossible() const;
  /// Whether it ignores an enclosing index.
  bool isRepeated() const { return !ignored.empty(); }
  /// Whether it would end up in a branch.
  bool isGuarded() const { return needsGuard && isRepeated(); }
  /// Whether the new stage would repeat other reductions.
  bool bringsReductions() const;
  /// Returns the new stage.
  StageOp apply();

private:
  ReduceOp reduce;
  Slice slice;
  /// The enclosing indices.
  llvm::SmallVector<Index> used, ignored;
  /// Whether it must not run where the program would not have run it.
  bool needsGuard;
};

} // namespace heddle::ein

#endif // HEDDLE_LIB_TRANSFORMS_EIN_HOISTING_H
