//===- HoistReductions.cpp - Compute reductions once ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hoisting.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Analysis/Sweeps.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_HOISTREDUCTIONSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// Whether \p reduce is long, and would be left to one thread inside another
/// range. A read must be larger than its results, so that they take little
/// room.
static bool isBuried(ReduceOp reduce) {
  if (!reduce->getParentOfType<ReduceOp>() ||
      typicalVolumeOf(reduce) < longReduction)
    return false;
  return reduce
      .walk([](LoadOp load) {
        return WalkResult(
            failure(llvm::all_of(indicesAround(load), [&](const Index &index) {
              return llvm::is_contained(load.getSubscripts(), index.value);
            })));
      })
      .wasInterrupted();
}

/// Whether \p reduce and an earlier reduction of its stage need their threads
/// laid out in different directions.
static bool crossesSibling(ReduceOp reduce) {
  auto stage = dyn_cast<StageOp>(reduce->getParentOp());
  if (!stage || typicalVolumeOf(reduce) < longReduction ||
      hasContraction(stage))
    return false;
  return runsAlongMemory(reduce) !=
         runsAlongMemory(*stage.getOps<ReduceOp>().begin());
}

/// Moves \p reduce, and what it needs, out of the range around it if it uses
/// none of its indices. Where that is empty, its own range is made empty too.
static bool liftOutOfRange(ReduceOp reduce) {
  Operation *outer = reduce->getParentOp();
  SmallVector<Index> own = indicesAround(reduce);
  own.erase(own.begin(), own.begin() + (isa<ReduceOp, scf::ForOp>(outer)
                                            ? indicesAround(outer).size()
                                            : own.size()));
  if (Slice slice(reduce);
      own.empty() || llvm::any_of(own, [&](const Index &index) {
        return slice.uses(index.value);
      }))
    return false;

  ScalarBuilder b(reduce.getLoc(), outer);
  Value runs = buildHasPoints(b, own);
  SetVector<Operation *> needed =
      backwardSlice(reduce.getOperation(), [&](Value value) {
        return !isDefinedInside(value, outer);
      });
  if (llvm::any_of(llvm::drop_end(needed), [](Operation *op) {
        return op->getNumRegions() && (mayFault(op) || loopsOverData(op));
      }))
    return false;
  for (Operation *op : needed) {
    op->moveBefore(outer);
    b.setInsertionPoint(op);
    if (op == reduce) {
      reduce.getUpperMutable()[0].set(
          b.select(runs, reduce.getUpper()[0], reduce.getLower()[0]));
    } else if (mayFault(op)) {
      op->replaceAllUsesWith(buildOnlyIf(b, runs, op->getResultTypes(),
                                         [&] { return b.clone(*op); }));
      op->erase();
    } else {
      padUnprovenLoads(op);
    }
  }
  return true;
}

/// Has \p stage read its ranges from a copy where it may overwrite them, so
/// that blocks can look at each other's.
static void protectBounds(StageOp stage) {
  IndexUses uses;
  for (const Sweep &sweep : findSweeps(stage, uses))
    for (LoadOp load : sweep.findEndangeredBounds()) {
      TensorOp bounds = declarationOf(load.getTensor());
      if (bounds.getExtents().empty())
        continue;
      ScalarBuilder b(load.getLoc(), stage);
      Value copy = declareSpill(b, bounds.getName(), load.getType(),
                                bounds.getExtents(), Placement::Store);
      ValueRange point =
          openStage(b, bounds.getName() + "_copy", bounds.getExtents());
      b.store(b.load(bounds, point), copy, point);
      load.getTensorMutable().assign(copy);
    }
}

static void hoistReductions(KernelOp kernel) {
  auto pending = llvm::filter_to_vector(kernel.getOps<StageOp>(), isUnsettled);
  while (!pending.empty()) {
    StageOp stage = pending.pop_back_val();
    stage.walk<WalkOrder::PreOrder>([&](ReduceOp reduce) {
      Hoisting hoisting(reduce);
      bool isWorthIt = hoisting.isRepeated() ||
                       (usesHeuristic(reduce) &&
                        (isBuried(reduce) || (crossesSibling(reduce) &&
                                              !hoisting.bringsReductions())));
      if (!isWorthIt || !hoisting.isPossible())
        return WalkResult::advance();
      pending.push_back(hoisting.apply());
      return WalkResult::skip();
    });
    // What is left cannot have a stage, but need not be repeated for each term.
    SmallVector<ReduceOp> left;
    stage.walk([&](ReduceOp reduce) { left.push_back(reduce); });
    for (ReduceOp reduce : left)
      while (liftOutOfRange(reduce)) {
      }
    if (usesHeuristic(stage) && !hasContraction(stage))
      protectBounds(stage);
  }
}

namespace {
struct HoistReductions : impl::HoistReductionsPassBase<HoistReductions> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      tidy(kernel);
      hoistReductions(kernel);
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
