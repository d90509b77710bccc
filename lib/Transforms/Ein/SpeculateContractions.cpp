//===- SpeculateContractions.cpp - Out of branches ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_SPECULATECONTRACTIONSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// The outermost branch around \p op, if only branches lie between it and its
/// stage.
static Operation *outermostBranch(Operation *op) {
  Operation *branch = nullptr;
  for (; isa<scf::IfOp>(op->getParentOp()); op = branch)
    branch = op->getParentOp();
  return isa<StageOp>(op->getParentOp()) ? branch : nullptr;
}

static void speculate(ReduceOp reduce) {
  Operation *branch = outermostBranch(reduce);
  if (!branch || !isUnsettled(cast<StageOp>(branch->getParentOp())) ||
      !(isContraction(reduce) ||
        (typicalVolumeOf(reduce) >= longReduction && usesHeuristic(reduce))))
    return;
  SetVector<Operation *> needed =
      backwardSlice(reduce.getOperation(), [&](Value value) {
        return !isDefinedInside(value, branch);
      });
  if (llvm::any_of(needed, mayFault) || llvm::any_of(needed, loopsOverData))
    return;
  for (Operation *op : needed) {
    op->moveBefore(branch);
    padUnprovenLoads(op);
  }
}

namespace {
struct SpeculateContractions
    : impl::SpeculateContractionsPassBase<SpeculateContractions> {
  void runOnOperation() override {
    SmallVector<ReduceOp> reductions;
    getOperation()->walk(
        [&](ReduceOp reduce) { reductions.push_back(reduce); });
    llvm::for_each(reductions, speculate);
  }
};
} // namespace

} // namespace heddle::ein
