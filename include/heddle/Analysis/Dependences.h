//===- Dependences.h - What a value is computed from ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_ANALYSIS_DEPENDENCES_H
#define HEDDLE_ANALYSIS_DEPENDENCES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace heddle {

/// The operands of \p op, and the values that its regions capture.
llvm::SmallVector<mlir::Value> inputsOf(mlir::Operation *op);

/// The ops that \p roots need, themselves included, with definitions before
/// uses. It does not look behind the values for which \p isGiven holds.
llvm::SetVector<mlir::Operation *>
backwardSlice(llvm::ArrayRef<mlir::Operation *> roots,
              llvm::function_ref<bool(mlir::Value)> isGiven);

/// Clones \p roots, and what they need from inside \p scope unless \p mapping
/// has it already.
void cloneSlice(mlir::OpBuilder &builder,
                llvm::ArrayRef<mlir::Operation *> roots, mlir::Operation *scope,
                mlir::IRMapping &mapping);

/// The same for one value, whose counterpart it gives.
mlir::Value cloneSlice(mlir::OpBuilder &builder, mlir::Value value,
                       mlir::Operation *scope, mlir::IRMapping &mapping);

inline bool isDefinedInside(mlir::Value value, mlir::Operation *scope) {
  return scope->isAncestor(value.getParentRegion()->getParentOp());
}

/// Whether computing \p value reads memory.
bool dependsOnData(mlir::Value value);

/// Which indices each scalar of a stage varies with.
class IndexUses {
public:
  bool uses(mlir::Value value, mlir::Value index);
  bool usesAny(mlir::Value value, mlir::ValueRange indices) {
    return llvm::any_of(indices,
                        [&](mlir::Value index) { return uses(value, index); });
  }

  /// Has \p value count as constant in \p index, as `i // 64` is within a tile.
  /// Nothing may have been asked yet.
  void ignore(mlir::Value value, mlir::Value index) {
    known[{value, index}] = false;
  }

private:
  llvm::DenseMap<std::pair<mlir::Value, mlir::Value>, bool> known;
};

} // namespace heddle

#endif // HEDDLE_ANALYSIS_DEPENDENCES_H
