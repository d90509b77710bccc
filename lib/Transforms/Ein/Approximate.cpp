//===- Approximate.cpp - Fast functions before a rounding -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/Ein.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_APPROXIMATEPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// Whether the last bits of \p use are lost, given the values whose are. A
/// difference does not count: `x - max(x)` must be exactly 0.
static bool isRoundedAway(OpOperand &use, const DenseSet<Value> &rounded) {
  Operation *user = use.getOwner();
  if (isa<arith::TruncFOp, SaturateOp>(user))
    return isa<FloatType>(user->getResult(0).getType()) &&
           user->getResult(0).getType().getIntOrFloatBitWidth() <= 16;
  if (isa<arith::AddFOp, arith::MulFOp, arith::DivFOp, arith::NegFOp,
          arith::SelectOp, math::SqrtOp, math::RsqrtOp>(user))
    return rounded.contains(user->getResult(0));
  if (isa<YieldOp, scf::YieldOp>(user)) {
    auto reduce = dyn_cast<ReduceOp>(user->getParentOp());
    return (reduce ? reduce.isFloatSum()
                   : isa<scf::IfOp>(user->getParentOp())) &&
           rounded.contains(
               user->getParentOp()->getResult(use.getOperandNumber()));
  }
  auto store = dyn_cast<StoreOp>(user);
  return store && declarationOf(store.getTensor()).getTemporary() &&
         llvm::all_of(store.getTensor().getUsers(), [&](Operation *other) {
           return other == store ||
                  (isa<LoadOp>(other) && rounded.contains(other->getResult(0)));
         });
}

static void approximate(StageOp stage, DenseSet<Value> &rounded) {
  // Backwards, so that every use is settled before its value.
  stage.walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isF32() ||
        !llvm::all_of(op->getUses(), [&](OpOperand &use) {
          return isRoundedAway(use, rounded);
        }))
      return;
    rounded.insert(op->getResult(0));
    if (isa<math::ExpOp, math::Exp2Op, math::SqrtOp, math::RsqrtOp,
            arith::DivFOp>(op))
      op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(),
                                                arith::FastMathFlags::afn));
  });
}

namespace {
struct Approximate : impl::ApproximatePassBase<Approximate> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      // Once `let`s have been copied, the copies could be marked differently.
      if (kernel.getApproximated())
        return;
      kernel.setApproximated(true);
      DenseSet<Value> rounded;
      for (Operation &op : llvm::reverse(*kernel.getBody()))
        if (auto stage = dyn_cast<StageOp>(op))
          approximate(stage, rounded);
    });
  }
};
} // namespace

} // namespace heddle::ein
