//===- HoistFactors.cpp - Move factors out of sums ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_HOISTFACTORSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

namespace {
struct Factor {
  Value value;
  bool divides;
  Location loc;
};
} // namespace

static bool isOutside(ReduceOp sum, Value value) {
  return !sum->isAncestor(value.getParentBlock()->getParentOp());
}

/// The ops of the term that could run once instead, even for an empty range.
static SetVector<Operation *> findInvariantOps(ReduceOp sum) {
  SetVector<Operation *> invariant;
  for (Operation &op : sum.getTerm().front().without_terminator()) {
    bool isSafe = isa<LoadOp>(op) ? !mayFault(&op) : isPure(&op);
    if (isSafe && op.getNumRegions() == 0 &&
        llvm::all_of(op.getOperands(), [&](Value operand) {
          return isOutside(sum, operand) ||
                 invariant.contains(operand.getDefiningOp());
        }))
      invariant.insert(&op);
  }
  return invariant;
}

/// Takes the invariant factors out of the product that \p term yields.
static SmallVector<Factor> stripFactors(OpOperand &term,
                                        function_ref<bool(Value)> isInvariant) {
  SmallVector<Factor> factors;
  SmallVector<OpOperand *> pending{&term};
  while (!pending.empty()) {
    OpOperand *use = pending.pop_back_val();
    Operation *op = use->get().getDefiningOp();
    // Other users of a product must go on seeing all of it.
    if (isInvariant(use->get()) ||
        !isa_and_present<arith::MulFOp, arith::DivFOp>(op) || !op->hasOneUse())
      continue;
    bool divides = isa<arith::DivFOp>(op);
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    if (!divides && isInvariant(lhs))
      std::swap(lhs, rhs);
    if (isInvariant(rhs)) {
      factors.push_back({rhs, divides, op->getLoc()});
      use->set(lhs);
      op->erase();
      pending.push_back(use);
      continue;
    }
    pending.push_back(&op->getOpOperand(0));
    if (!divides)
      pending.push_back(&op->getOpOperand(1));
  }
  return factors;
}

static void hoistFactors(ReduceOp sum) {
  SetVector<Operation *> invariant = findInvariantOps(sum);
  Block &term = sum.getTerm().front();
  SmallVector<Factor> factors =
      stripFactors(term.getTerminator()->getOpOperand(0), [&](Value value) {
        return isOutside(sum, value) ||
               invariant.contains(value.getDefiningOp());
      });
  if (factors.empty())
    return;

  ScalarBuilder b(sum.getLoc(), sum.getContext());
  b.setInsertionPointAfter(sum);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(sum->getUses()));
  IRMapping mapping;
  for (Operation *op : invariant)
    padUnprovenLoads(b.clone(*op, mapping));

  // An infinite factor must not turn an empty sum into NaN.
  Value hasTerms = b.integer(b.getI1Type(), 1);
  for (auto [lower, upper] : llvm::zip(sum.getLower(), sum.getUpper()))
    hasTerms = b.make<arith::AndIOp>(
        b.compare(arith::CmpIPredicate::sgt, upper, lower), hasTerms);

  Value result = sum.getResult(0);
  for (const Factor &factor : llvm::reverse(factors)) {
    b.setLoc(factor.loc);
    Value scale = b.select(hasTerms, mapping.lookupOrDefault(factor.value),
                           b.real(result.getType(), 1));
    result = factor.divides ? b.make<arith::DivFOp>(result, scale)
                            : b.make<arith::MulFOp>(result, scale);
  }
  for (OpOperand *use : uses)
    use->set(result);
}

namespace {
struct HoistFactors : impl::HoistFactorsPassBase<HoistFactors> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      // Inner sums come first, so that a factor can leave several.
      kernel.walk([](ReduceOp reduce) {
        if (reduce.isFloatSum() &&
            isUnsettled(reduce->getParentOfType<StageOp>()))
          hoistFactors(reduce);
      });
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
