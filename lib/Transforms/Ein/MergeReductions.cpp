//===- MergeReductions.cpp - Sibling and online reductions ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Schedule/Rows.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

#include <cmath>

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_MERGEREDUCTIONSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// Each state takes registers for a whole tile of terms.
constexpr size_t maxStates = 6;

static Value termOf(ReduceOp reduce) {
  return reduce.getTerm().front().getTerminator()->getOperand(0);
}

/// Whether \p a and \p b could be one loop, if neither needs the other.
static bool haveSameRanges(ReduceOp a, ReduceOp b) {
  IndexUses uses;
  SmallVector<Value> swept = cast<StageOp>(a->getParentOp()).getSweptIndices();
  auto isPlain = [&](ReduceOp reduce) {
    return !reduce.getScan() && reduce.getTerm().getOps<PivotOp>().empty() &&
           !uses.usesAny(reduce.getResult(0), swept);
  };
  return isPlain(a) && isPlain(b) && llvm::equal(a.getLower(), b.getLower()) &&
         llvm::equal(a.getUpper(), b.getUpper()) &&
         (a.getIndices() == b.getIndices() ||
          !(isAnyMentioned(a, a.getIndices()) ||
            isAnyMentioned(b, b.getIndices())));
}

/// Whether \p reduce needs a result of \p group, other than \p excused itself.
static bool needsAnyOf(ReduceOp reduce, ArrayRef<ReduceOp> group,
                       Value excused = {}) {
  SmallVector<Operation *> roots;
  for (Value input : inputsOf(reduce))
    if (input != excused)
      roots.push_back(input.getDefiningOp());
  SetVector<Operation *> needed = backwardSlice(roots, isHostValue);
  return llvm::any_of(group,
                      [&](ReduceOp other) { return needed.contains(other); });
}

/// One reduction, after the last of \p group, with the states of them all.
static ReduceOp combine(ArrayRef<ReduceOp> group) {
  ReduceOp first = group.front(), last = group.back();
  ScalarBuilder b(first.getLoc(), last->getNextNode());
  SmallVector<Value> inits, terms, merged;
  for (ReduceOp reduce : group)
    llvm::append_range(inits, reduce.getInits());
  ReduceOp whole = b.reduce(
      llvm::to_vector(first.getIndices().getAsValueRange<StringAttr>()),
      first.getLower(), first.getUpper(), inits);

  ValueRange states = whole.getMerge().getArguments();
  for (ReduceOp reduce : group) {
    SmallVector<Value> own(states.slice(terms.size(), reduce.getNumResults()));
    llvm::append_range(
        own, states.slice(inits.size() + terms.size(), reduce.getNumResults()));
    b.setInsertionPointToEnd(&whole.getMerge().front());
    merged.append(inlineCopy(b, reduce.getMerge().front(), own));
    b.setInsertionPointToEnd(&whole.getTerm().front());
    terms.append(inlineCopy(b, reduce.getTerm().front(),
                            whole.getTerm().getArguments()));
  }
  YieldOp::create(b, terms);
  b.setInsertionPointToEnd(&whole.getMerge().front());
  YieldOp::create(b, merged);
  return whole;
}

/// Has \p results, which stand for those of \p group, take their place.
static void replaceGroup(ArrayRef<ReduceOp> group, ValueRange results) {
  // What used the earlier ones must wait for the last.
  Operation *anchor = results.front().getDefiningOp();
  for (Value result : results)
    if (anchor->isBeforeInBlock(result.getDefiningOp()))
      anchor = result.getDefiningOp();
  DenseSet<Operation *> late(group.begin(), group.end());
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           group.front()->getIterator(), group.back()->getIterator())))
    if (!late.contains(&op) && llvm::any_of(inputsOf(&op), [&](Value input) {
          return late.contains(input.getDefiningOp());
        })) {
      late.insert(&op);
      op.moveAfter(anchor);
      anchor = &op;
    }
  for (ReduceOp reduce : group) {
    reduce->replaceAllUsesWith(results.take_front(reduce.getNumResults()));
    results = results.drop_front(reduce.getNumResults());
  }
  for (ReduceOp reduce : group)
    reduce.erase();
}

//===----------------------------------------------------------------------===//
// Online sums
//===----------------------------------------------------------------------===//

/// Whether \p a is computed as \p b is, given the pairs in \p same.
static bool isEquivalent(Value a, Value b,
                         DenseSet<std::pair<Value, Value>> &same) {
  if (a == b || same.contains({a, b}))
    return true;
  auto left = dyn_cast<OpResult>(a), right = dyn_cast<OpResult>(b);
  if (!left || !right || left.getResultNumber() != right.getResultNumber())
    return false;
  return OperationEquivalence::isEquivalentTo(
      left.getOwner(), right.getOwner(),
      [&](Value x, Value y) { return success(isEquivalent(x, y, same)); },
      [&](Value x, Value y) { same.insert({x, y}); },
      OperationEquivalence::IgnoreLocations);
}

/// The `exp(x - top)` that is a factor of the term of \p sum, where \p top is
/// the maximum of that very `x`, and the term has no other use for it; else
/// null.
static math::ExpOp findShiftedExp(ReduceOp sum, ReduceOp top) {
  auto inside = llvm::filter_to_vector(
      top->getUsers(), [&](Operation *user) { return sum->isAncestor(user); });
  auto shift =
      inside.size() == 1 ? dyn_cast<arith::SubFOp>(inside.front()) : nullptr;
  if (!sum.isFloatSum() || !shift || shift.getRhs() != top.getResult(0) ||
      !shift->hasOneUse())
    return nullptr;
  DenseSet<std::pair<Value, Value>> same;
  for (auto [ours, theirs] : llvm::zip_equal(sum.getTerm().getArguments(),
                                             top.getTerm().getArguments()))
    same.insert({ours, theirs});
  auto exp = dyn_cast<math::ExpOp>(*shift->user_begin());
  if (!exp || !isEquivalent(shift.getLhs(), termOf(top), same))
    return nullptr;

  for (Operation *factor = exp;
       factor->hasOneUse() && factor->getParentOp() == sum;) {
    OpOperand &use = *factor->use_begin();
    factor = use.getOwner();
    if (isa<YieldOp>(factor))
      return exp;
    if (!isa<arith::MulFOp>(factor) &&
        !(isa<arith::DivFOp>(factor) && use.getOperandNumber() == 0))
      break;
  }
  return nullptr;
}

/// Makes one reduction of a maximum, the first of \p group, and its sums.
static void makeOnline(ArrayRef<ReduceOp> group,
                       arith::FastMathFlags accuracy) {
  ReduceOp top = group.front(), whole = combine(group);
  Type type = top.getType(0);
  Operation *yield = whole.getTerm().front().getTerminator();
  ScalarBuilder b(top.getLoc(), yield);
  auto isLowest = [&](Value value) {
    return b.compare(arith::CmpFPredicate::OEQ, value, b.real(type, -INFINITY));
  };
  // While all terms are -inf, they count as 0, and not as NaN.
  auto finite = [&](Value value) {
    return b.select(isLowest(value), b.zero(type), value);
  };

  Value score = yield->getOperand(0);
  if (score.getParentBlock() == yield->getBlock())
    b.setInsertionPointAfterValue(score);
  else
    b.setInsertionPointToStart(yield->getBlock());
  Value pivot = PivotOp::create(b, score);
  yield->setOperand(0, pivot);
  replaceAllUsesInRegionWith(top.getResult(0), finite(pivot), whole.getTerm());

  yield = whole.getMerge().front().getTerminator();
  b.setInsertionPoint(yield);
  Value greatest = finite(yield->getOperand(0));
  auto rescaled = [&](ValueRange states, size_t number) {
    Value scale = math::ExpOp::create(
        b, b.make<arith::SubFOp>(states.front(), greatest), accuracy);
    return b.make<arith::MulFOp>(states[number], scale);
  };
  ValueRange states = whole.getMerge().getArguments();
  for (size_t number : llvm::seq<size_t>(1, group.size()))
    yield->setOperand(number,
                      b.make<arith::AddFOp>(
                          rescaled(states, number),
                          rescaled(states.drop_front(group.size()), number)));

  // If they stay so, the program's own answer is NaN.
  b.setInsertionPointAfter(whole);
  Value isUndefined = isLowest(whole.getResult(0));
  for (auto [lower, upper] :
       llvm::zip_equal(whole.getLower(), whole.getUpper()))
    isUndefined = b.make<arith::AndIOp>(
        isUndefined, b.compare(arith::CmpIPredicate::sgt, upper, lower));
  SmallVector<Value> results = whole.getResults();
  for (Value &sum : llvm::drop_begin(results))
    sum = arith::SelectOp::create(b, isUndefined, b.real(type, NAN), sum);
  replaceGroup(group, results);
}

static bool tryOnline(ReduceOp top) {
  if (!isa_and_present<arith::MaximumFOp>(top.getCombiner()) ||
      !matchPattern(top.getInits().front(), m_NegInfFloat()))
    return false;
  SmallVector<ReduceOp> group{top};
  arith::FastMathFlags accuracy = arith::FastMathFlags::afn;
  for (auto sum : top->getBlock()->getOps<ReduceOp>()) {
    if (group.size() == maxStates || !top->isBeforeInBlock(sum) ||
        !haveSameRanges(top, sum) || needsAnyOf(sum, group, top.getResult(0)))
      continue;
    if (math::ExpOp exp = findShiftedExp(sum, top)) {
      group.push_back(sum);
      accuracy = accuracy & exp.getFastmath();
    }
  }
  if (group.size() > 1)
    makeOnline(group, accuracy);
  return group.size() > 1;
}

static bool trySiblings(ReduceOp first) {
  for (auto second : first->getBlock()->getOps<ReduceOp>())
    if (first->isBeforeInBlock(second) &&
        first.getNumResults() + second.getNumResults() <= maxStates &&
        haveSameRanges(first, second) && !needsAnyOf(second, first)) {
      replaceGroup({first, second}, combine({first, second}).getResults());
      return true;
    }
  return false;
}

static void mergeReductions(StageOp stage, const Architecture &architecture) {
  if (stage.getSchedule() || !usesHeuristic(stage) || hasContraction(stage) ||
      !llvm::hasNItemsOrMore(stage.getOps<ReduceOp>(), 2))
    return;
  if (!holdsRowsOnChip(stage, architecture))
    while (llvm::any_of(stage.getOps<ReduceOp>(), tryOnline)) {
    }
  while (llvm::any_of(stage.getOps<ReduceOp>(), trySiblings)) {
  }
}

namespace {
struct MergeReductions : impl::MergeReductionsPassBase<MergeReductions> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      const Architecture *architecture = Architecture::of(kernel);
      if (!architecture)
        return signalPassFailure();
      for (auto stage : kernel.getOps<StageOp>())
        mergeReductions(stage, *architecture);
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
