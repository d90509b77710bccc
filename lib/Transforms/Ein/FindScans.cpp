//===- FindScans.cpp - Reductions over growing ranges ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hoisting.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Analysis/Integers.h"
#include "heddle/Schedule/Rows.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_FINDSCANSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

namespace {
/// A reduction of which range `number` gains one term for each step of `outer`,
/// or in reverse loses one.
struct Growth {
  ReduceOp reduce;
  unsigned number;
  Index outer;
  bool isReverse;

  Value moving() {
    return (isReverse ? reduce.getLower() : reduce.getUpper())[number];
  }
  Value fixed() {
    return (isReverse ? reduce.getUpper() : reduce.getLower())[number];
  }
  /// The moving bound when the outer index is \p position.
  Value boundAt(Arithmetic &b, Value position) {
    Value bound = b.add(position, LinearForm(moving()).constant);
    for (auto [value, factor] : LinearForm(moving()).terms)
      if (value != outer.value)
        bound = b.add(bound, b.mul(value, factor));
    return bound;
  }
};
} // namespace

static std::optional<Growth> matchGrowth(ReduceOp reduce) {
  IndexUses uses;
  SmallVector<Index> around = indicesAround(reduce);
  for (const Index &outer : llvm::reverse(around)) {
    auto usesOuter = [&](Value value) { return uses.uses(value, outer.value); };
    if (!outer.startsAtZero() || !outer.hasHostRange() ||
        llvm::count_if(inputsOf(reduce), usesOuter) != 1)
      continue;
    for (unsigned number : llvm::seq<unsigned>(reduce.getLower().size()))
      for (bool isReverse : {false, true}) {
        Growth growth{reduce, number, outer, isReverse};
        LinearForm offset = LinearForm(growth.moving()).add(outer.value, -1);
        if (usesOuter(growth.moving()) &&
            llvm::none_of(llvm::make_first_range(offset.terms), usesOuter))
          return growth;
      }
  }
  return std::nullopt;
}

/// A copy of \p reduce in which range \p number is \p lower to \p upper.
static ReduceOp copyOver(OpBuilder &b, ReduceOp reduce, unsigned number,
                         Value lower, Value upper) {
  auto copy = cast<ReduceOp>(b.clone(*reduce));
  copy.getLowerMutable()[number].set(lower);
  copy.getUpperMutable()[number].set(upper);
  return copy;
}

/// A reduction over one index that merges as \p model does.
static ReduceOp reduceLike(Arithmetic &b, ReduceOp model, StringRef name,
                           Value lower, Value upper, ValueRange inits,
                           function_ref<SmallVector<Value>(Value index)> term) {
  ReduceOp reduce = b.reduce(name, lower, upper, inits);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&reduce.getMerge().front());
  YieldOp::create(b, inlineCopy(b, model.getMerge().front(),
                                reduce.getMerge().getArguments()));
  b.setInsertionPointToStart(&reduce.getTerm().front());
  YieldOp::create(b, term(reduce.getTerm().getArgument(0)));
  return reduce;
}

static SmallVector<Value> merge(OpBuilder &b, ReduceOp model,
                                ValueRange earlier, ValueRange later) {
  SmallVector<Value> states(earlier);
  llvm::append_range(states, later);
  return inlineCopy(b, model.getMerge().front(), states);
}

/// Rewrites a growth as a scan, and a reduction of the terms that every range
/// has. Returns both; the second may be null.
static std::pair<ReduceOp, ReduceOp> normalize(Growth growth) {
  ReduceOp reduce = growth.reduce;
  Arithmetic b(reduce);
  // The term that position `t` adds.
  auto indexAt = [&](Value t) {
    return b.sub(growth.boundAt(b, t), !growth.isReverse);
  };
  Value lower = growth.fixed(),
        upper = indexAt(growth.isReverse ? growth.outer.upper : b.i64(0));
  if (growth.isReverse)
    std::swap(lower, upper);
  LinearForm common = LinearForm(upper).add(lower, -1);

  auto termAt = [&](Value index) -> SmallVector<Value> {
    if (reduce.getLower().size() == 1)
      return inlineCopy(b, reduce.getTerm().front(), index);
    return copyOver(b, reduce, growth.number, index, b.add(index, 1))
        .getResults();
  };
  auto term = [&](Value t) -> SmallVector<Value> {
    Value index = indexAt(t);
    if (common.terms.empty() && common.constant >= 0)
      return termAt(index);
    Value isTerm = b.compare(growth.isReverse ? arith::CmpIPredicate::slt
                                              : arith::CmpIPredicate::sge,
                             index, growth.fixed());
    auto branch = scf::IfOp::create(b, reduce.getResultTypes(), isTerm,
                                    /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(b, termAt(index));
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, reduce.getInits());
    return branch.getResults();
  };
  Value position = growth.outer.value;
  ReduceOp scan =
      reduceLike(b, reduce, reduce.getIndexName(growth.number),
                 growth.isReverse ? position : b.i64(0),
                 growth.isReverse ? growth.outer.upper : b.add(position, 1),
                 reduce.getInits(), term);
  ReduceOp rest;
  SmallVector<Value> results = scan.getResults();
  if (!common.terms.empty() || common.constant > 0) {
    rest = copyOver(b, reduce, growth.number, lower, upper);
    results = merge(b, reduce, rest.getResults(), results);
  }
  reduce->replaceAllUsesWith(results);
  reduce.erase();
  return {scan, rest};
}

/// Cuts \p scan into segments of \p length, each of which starts from the
/// totals of the others. Returns the reduction of those, which is a growth
/// again.
static ReduceOp cutIntoSegments(Scan scan, int64_t length) {
  ReduceOp reduce = scan.reduce;
  auto stage = cast<StageOp>(reduce->getParentOp());
  unsigned number = scan.index.getArgNumber();
  Arithmetic b(stage);
  Value end = stage.getExtents()[number];
  auto names =
      llvm::to_vector(stage.getIndices().getAsValueRange<StringAttr>());
  names[number] = b.getStringAttr(names[number] + ".segment");
  SmallVector<Value> extents(stage.getExtents());
  extents[number] = b.with<FloorDivOp>(b.add(end, length - 1), length);

  // Defines a tensor for each state, with an element for each segment.
  auto define = [&](StringRef suffix,
                    function_ref<ValueRange(ValueRange point)> states) {
    b.setInsertionPoint(stage);
    auto tensors = llvm::map_to_vector(reduce.getResultTypes(), [&](Type type) {
      return declareSpill(b, stage.getName() + suffix, type, extents,
                          Placement::Store);
    });
    Block *body = b.stage(stage.getName() + suffix, names, extents).getBody();
    b.setInsertionPointToStart(body);
    for (auto [state, tensor] :
         llvm::zip_equal(states(body->getArguments()), tensors))
      spill(b, state, tensor, body->getArguments());
    return tensors;
  };
  auto read = [&](ArrayRef<Value> tensors, ValueRange point, Value segment) {
    SmallVector<Value> subscripts(point), states;
    subscripts[number] = segment;
    for (auto [type, tensor] :
         llvm::zip_equal(reduce.getResultTypes(), tensors))
      states.push_back(reload(b, type, tensor, subscripts));
    return states;
  };

  SmallVector<Value> totals =
      define("_totals", [&](ValueRange point) -> ValueRange {
        IRMapping mapping;
        mapping.map(stage.getBody()->getArguments(), point);
        Value start = b.mul(point[number], length),
              stop = b.min(b.add(start, length), end);
        auto total = cast<ReduceOp>(Slice(reduce).clone(b, mapping));
        total.setScan(false);
        total.getLowerMutable().assign(start);
        total.getUpperMutable().assign(stop);
        return total.getResults();
      });
  ReduceOp carry;
  SmallVector<Value> carries =
      define("_carries", [&](ValueRange point) -> ValueRange {
        carry = reduceLike(
            b, reduce, "segment",
            scan.isReverse ? b.add(point[number], 1) : b.i64(0),
            scan.isReverse ? extents[number] : point[number], reduce.getInits(),
            [&](Value segment) { return read(totals, point, segment); });
        return carry.getResults();
      });

  stage.removeSweptAttr();
  b.setInsertionPoint(reduce);
  Value segment = b.with<FloorDivOp>(scan.index, length),
        start = b.mul(segment, length);
  if (scan.isReverse)
    reduce.getUpperMutable().assign(b.min(b.add(start, length), end));
  else
    reduce.getLowerMutable().assign(start);
  b.setInsertionPointAfter(reduce);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(reduce->getUses()));
  SmallVector<Value> results =
      merge(b, reduce, read(carries, stage.getBody()->getArguments(), segment),
            reduce.getResults());
  for (OpOperand *use : uses)
    use->set(results[cast<OpResult>(use->get()).getResultNumber()]);
  return carry;
}

static void findScan(ReduceOp reduce, const Architecture &architecture) {
  auto kernel = reduce->getParentOfType<KernelOp>();
  std::optional<Growth> growth = matchGrowth(reduce);
  ScheduleAttr request = kernel.getRequestAttr();
  auto isSplit = [&](StringRef name) {
    return request && ScheduleAttr::lookup(request.getSplit(), name) > 1;
  };
  if (Hoisting hoisting(reduce);
      !growth ||
      llvm::any_of(reduce.getIndices().getAsValueRange<StringAttr>(),
                   isSplit) ||
      !hoisting.isPossible() || hoisting.isGuarded())
    return;
  auto [scan, rest] = normalize(*growth);
  if (rest && Hoisting(rest).isPossible())
    Hoisting(rest).apply();
  scan.setScan(true);
  StageOp stage = Hoisting(scan).apply();
  Scan found = findScans(stage).back();
  unsigned number = found.index.getArgNumber();
  stage.setSwept(ArrayRef<int64_t>(number));

  // The user's directives are for the statement, and need not suit the scan.
  auto names =
      llvm::to_vector(stage.getIndices().getAsValueRange<StringAttr>());
  for (StringRef &name : names)
    while (mentionsIndex(request, name))
      name = StringAttr::get(kernel.getContext(), name + "'");
  stage.setIndicesAttr(Builder(kernel).getStrArrayAttr(names));
  if (int64_t length = segmentFor(stage, architecture);
      length && usesHeuristic(stage) &&
      !isAnyMentioned(stage, found.reduce.getIndices()))
    findScan(cutIntoSegments(found, length), architecture);
}

namespace {
struct FindScans : impl::FindScansPassBase<FindScans> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      const Architecture *architecture = Architecture::of(kernel);
      if (!architecture)
        return signalPassFailure();
      // Inner reductions come first, so that a scan of a scan reads a tensor.
      for (StageOp stage :
           llvm::filter_to_vector(kernel.getOps<StageOp>(), isUnsettled))
        stage.walk([&](ReduceOp reduce) { findScan(reduce, *architecture); });
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
