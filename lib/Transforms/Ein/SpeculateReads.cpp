//===- SpeculateReads.cpp - Reads without branches ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Analysis/Sweeps.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_SPECULATEREADSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

static Value negate(ScalarBuilder &b, Value condition) {
  return b.with<arith::XOrIOp>(condition, 1);
}

/// Puts \p op in a branch of its own.
static void guard(Operation *op, Value condition) {
  OpBuilder b(op);
  op->moveBefore(scf::IfOp::create(b, op->getLoc(), condition).thenYield());
}

static void separateCheck(LoadOp load) {
  Value padding = load.getPadding();
  if (isPaddedWithZeros(load))
    return;
  ScalarBuilder b(load.getLoc(), load);
  Value inside = buildIsInside(b, load, load.getTensor(), load.getSubscripts());
  Value element =
      b.load(load.getTensor(), load.getSubscripts(), b.zero(load.getType()));
  if (padding) {
    element = b.select(inside, element, padding);
  } else {
    Value outside = negate(b, inside);
    guard(FaultOp::create(b, load.getTensor()), outside);
  }
  load.replaceAllUsesWith(element);
  load.erase();
}

static void separateCheck(StoreOp store) {
  if (!store.getChecked())
    return;
  ScalarBuilder b(store.getLoc(), store);
  Value inside =
            buildIsInside(b, store, store.getTensor(), store.getSubscripts()),
        outside = negate(b, inside);
  guard(FaultOp::create(b, store.getTensor()), outside);
  store.setChecked(false);
  guard(store, inside);
}

/// Runs both arms of \p branch, if all that they do is read, compute and fault.
static void flatten(scf::IfOp branch) {
  auto isHarmless = [](Operation &op) {
    return isa<LoadOp, FaultOp>(op) ||
           isa_and_present<FaultOp>(guardedBy(&op)) ||
           (isPure(&op) && !op.getNumRegions());
  };
  if (!branch.getNumResults() ||
      !llvm::all_of(*branch.thenBlock(), isHarmless) ||
      !llvm::all_of(*branch.elseBlock(), isHarmless))
    return;
  ScalarBuilder b(branch.getLoc(), branch);
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()}) {
    Value isTaken = arm == branch.thenBlock()
                        ? Value(branch.getCondition())
                        : negate(b, branch.getCondition());
    for (Operation &op :
         llvm::make_early_inc_range(arm->without_terminator())) {
      if (auto check = dyn_cast<scf::IfOp>(op))
        check.getConditionMutable().assign(
            b.make<arith::AndIOp>(isTaken, check.getCondition()));
      op.moveBefore(branch);
      padUnprovenLoads(&op);
      if (isa<FaultOp>(op))
        guard(&op, isTaken);
    }
  }
  for (auto [result, first, second] :
       llvm::zip_equal(branch.getResults(), branch.thenYield().getResults(),
                       branch.elseYield().getResults()))
    result.replaceAllUsesWith(b.select(branch.getCondition(), first, second));
  branch.erase();
}

static void speculateReads(StageOp stage) {
  // A tile reads before it knows whether a range is empty.
  for (Operation &op : *stage.getBody())
    if (stage.getSwept() || isa<ReduceOp, scf::ForOp>(op))
      padUnprovenLoads(&op);
  stage.walk([](LoadOp load) { separateCheck(load); });
  stage.walk([](StoreOp store) { separateCheck(store); });
  stage.walk(flatten);
}

namespace {
struct SpeculateReads : impl::SpeculateReadsPassBase<SpeculateReads> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      for (auto stage : kernel.getOps<StageOp>())
        if (stage.getSchedule() && !stage.getSchedule()->getMma())
          speculateReads(stage);
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
