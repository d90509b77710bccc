//===- Stages.h - Moving work between stages ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_EIN_STAGES_H
#define HEDDLE_LIB_TRANSFORMS_EIN_STAGES_H

#include "Ein/ScalarBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace heddle::ein {

/// An index of a stage, a reduction or a loop.
struct Index {
  mlir::Value value;
  /// Empty for a loop.
  llvm::StringRef name;
  /// Null for a stage, which starts at 0.
  mlir::Value lower;
  mlir::Value upper;

  bool startsAtZero() const;
  bool hasHostRange() const;
};

/// The indices that are in scope at \p op, the outermost first.
llvm::SmallVector<Index> indicesAround(mlir::Operation *op);

/// Whether reductions may still move into or out of \p stage.
inline bool isUnsettled(StageOp stage) {
  bool hasScan = llvm::any_of(stage.getOps<ReduceOp>(),
                              [](ReduceOp reduce) { return reduce.getScan(); });
  return !stage.getSchedule() && !stage.getSwept() && !hasScan;
}

/// Whether a directive of \p request, which may be null, names the index.
bool mentionsIndex(ScheduleAttr request, llvm::StringRef name);
/// The same for any of \p names, and the request of the kernel around \p op.
bool isAnyMentioned(mlir::Operation *op, mlir::ArrayAttr names);
/// Whether the kernel around \p op leaves choices to the heuristic.
bool usesHeuristic(mlir::Operation *op);

/// Whether the main read of \p reduce is contiguous along one of its indices.
bool runsAlongMemory(ReduceOp reduce);
/// The typical number of terms of \p reduce.
double typicalVolumeOf(ReduceOp reduce);
/// With this many terms, a reduction is worth sharing among threads.
constexpr double longReduction = 64;

/// Whether \p op is in a branch, or in the merge of a reduction.
bool isConditional(mlir::Operation *op);

/// Whether \p op is or holds a checked access.
bool mayFault(mlir::Operation *op);

/// Whether \p op is or holds a reduction with a bound from memory, which may be
/// garbage where the program does not use it.
bool loopsOverData(mlir::Operation *op);

/// Whether each subscript of \p load is a constant inside the tensor, or an
/// index that runs over exactly its dimension.
bool isProvenInside(LoadOp load);

/// Whether the subscripts of \p access are inside \p tensor. It tests only
/// those that their ranges do not show to be.
mlir::Value buildIsInside(ScalarBuilder &b, mlir::Operation *access,
                          mlir::Value tensor, mlir::ValueRange subscripts);

/// The value of \p load, which is padded or checked, if \p element builds what
/// it gives inside the tensor.
mlir::Value buildGuardedRead(ScalarBuilder &b, LoadOp load,
                             llvm::function_ref<mlir::Value()> element);

/// Pads the plain loads in \p op whose ranges do not show them to be inside.
/// They were known to be inside only where the program used to run them.
void padUnprovenLoads(mlir::Operation *op);

/// The part of a stage that is needed for one of its ops.
class Slice {
public:
  explicit Slice(mlir::Operation *root);

  /// Whether \p value is one of the block arguments that the slice needs.
  bool uses(mlir::Value value) const { return arguments.contains(value); }
  size_t countArguments() const { return arguments.size(); }
  bool anyOp(llvm::function_ref<bool(mlir::Operation *)> predicate) const {
    return llvm::any_of(ops, predicate);
  }
  /// Copies the slice, and returns the copy of its root.
  mlir::Operation *clone(mlir::OpBuilder &b, mlir::IRMapping &mapping) const;

private:
  mlir::Operation *root;
  llvm::DenseSet<mlir::Operation *> ops;
  llvm::DenseSet<mlir::Value> arguments;
};

/// Starts a stage over \p extents, and gives its indices, which no directive
/// can name. The builder goes on in its body.
mlir::ValueRange openStage(ScalarBuilder &b, const llvm::Twine &name,
                           mlir::ValueRange extents);

/// Declares a temporary for values of \p type, which may be `i1`.
mlir::Value declareSpill(ScalarBuilder &b, const llvm::Twine &name,
                         mlir::Type type, mlir::ValueRange extents,
                         Placement placement);
void spill(ScalarBuilder &b, mlir::Value value, mlir::Value tensor,
           mlir::ValueRange subscripts);
mlir::Value reload(ScalarBuilder &b, mlir::Type type, mlir::Value tensor,
                   mlir::ValueRange subscripts);

} // namespace heddle::ein

#endif // HEDDLE_LIB_TRANSFORMS_EIN_STAGES_H
