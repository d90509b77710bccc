//===- ExpandScalars.cpp - Spell out scalar ops ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numerics.h"
#include "Stages.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_EXPANDSCALARSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

static void replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

/// Merges one term of \p reduce into \p states.
static SmallVector<Value> buildStep(OpBuilder &b, ReduceOp reduce,
                                    ValueRange indices, ValueRange states) {
  SmallVector<Value> terms = inlineCopy(b, reduce.getTerm().front(), indices);
  if (reduce.isFloatSum())
    if (auto product = terms[0].getDefiningOp<arith::MulFOp>()) {
      Value sum = math::FmaOp::create(b, product.getLoc(), product.getLhs(),
                                      product.getRhs(), states[0]);
      if (product->use_empty())
        product.erase();
      return {sum};
    }
  SmallVector<Value> operands(states);
  llvm::append_range(operands, terms);
  return inlineCopy(b, reduce.getMerge().front(), operands);
}

static void expand(ScalarBuilder &b, ReduceOp reduce) {
  SmallVector<Value> steps(reduce.getLower().size(), b.index(1));
  scf::LoopNest nest = scf::buildLoopNest(
      b, reduce.getLoc(), reduce.getLower(), reduce.getUpper(), steps,
      reduce.getInits(),
      [&](OpBuilder &body, Location, ValueRange indices, ValueRange states) {
        return buildStep(body, reduce, indices, states);
      });
  replace(reduce, nest.results);
}

static void expand(ScalarBuilder &b, LoadOp load) {
  if (load.getChecked() || load.getPadding())
    replace(load, buildGuardedRead(b, load, [&] {
              return b.load(load.getTensor(), load.getSubscripts());
            }));
}

static void expand(ScalarBuilder &b, StoreOp store) {
  if (!store.getChecked())
    return;
  Value inside = b.inside(store.getSubscripts(),
                          declarationOf(store.getTensor()).getExtents());
  auto guard = scf::IfOp::create(b, inside, /*withElseRegion=*/true);
  b.setInsertionPointToStart(guard.elseBlock());
  FaultOp::create(b, store.getTensor());
  store->moveBefore(guard.thenYield());
  store.setChecked(false);
}

static void expand(ScalarBuilder &, PivotOp op) {
  replace(op, op.getOperand());
}

static void expand(ScalarBuilder &b, FloorDivOp op) {
  replace(op, buildFloorDiv(b, op.getLhs(), op.getRhs()));
}

static void expand(ScalarBuilder &b, ModOp op) {
  replace(op, buildMod(b, op.getLhs(), op.getRhs()));
}

static void expand(ScalarBuilder &b, RoundTf32Op op) {
  replace(op, buildRoundTf32(b, op.getOperand()));
}

static void expand(ScalarBuilder &b, SaturateOp op) {
  if (isF8(op.getType()))
    replace(op, buildToF8(b, op.getOperand(), op.getType(), /*saturate=*/true));
  else
    replace(op, buildFloatToInteger(b, op.getOperand(), op.getType(),
                                    op.getIsUnsigned()));
}

static void expand(ScalarBuilder &b, arith::ExtFOp op) {
  if (isF8(op.getIn().getType()))
    replace(op, buildFromF8(b, op.getIn(), op.getType()));
}

static void expand(ScalarBuilder &b, arith::TruncFOp op) {
  if (isF8(op.getType()))
    replace(op, buildToF8(b, op.getIn(), op.getType(), /*saturate=*/false));
}

namespace {
struct ExpandScalars : impl::ExpandScalarsPassBase<ExpandScalars> {
  void runOnOperation() override {
    // Inner ops come first, so a reduction's regions are ready to be copied.
    getOperation()->walk([](Operation *op) {
      if (isa_and_present<KernelOp>(op->getParentOp()))
        return;
      ScalarBuilder b(op->getLoc(), op);
      TypeSwitch<Operation *>(op)
          .Case<ReduceOp, PivotOp, LoadOp, StoreOp, FloorDivOp, ModOp,
                RoundTf32Op, SaturateOp, arith::ExtFOp, arith::TruncFOp>(
              [&](auto scalar) { expand(b, scalar); });
    });
  }
};
} // namespace

} // namespace heddle::ein
