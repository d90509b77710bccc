//===- Sweeps.cpp - The loops of a stage's block --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Analysis/Sweeps.h"

#include "heddle/Analysis/Integers.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle;

Scan::Scan(ein::ReduceOp reduce) : reduce(reduce) {
  Value lower = reduce.getLower().front(), upper = reduce.getUpper().front();
  isReverse = isa<BlockArgument>(lower);
  LinearForm moving(isReverse ? lower : upper);
  if (moving.terms.size() == 1)
    index = dyn_cast<BlockArgument>(moving.terms.front().first);
  for (Operation *op : backwardSlice(
           (isReverse ? upper : lower).getDefiningOp(), ein::isHostValue))
    if (auto quotient = dyn_cast<ein::FloorDivOp>(op);
        quotient && quotient.getLhs() == index)
      segment = getConstantIntValue(quotient.getRhs()).value_or(0);
}

SmallVector<Scan, 1> heddle::findScans(ein::StageOp stage) {
  SmallVector<Scan, 1> scans;
  for (auto reduce : stage.getOps<ein::ReduceOp>())
    if (reduce.getScan() && Scan(reduce).index)
      scans.emplace_back(reduce);
  return scans;
}

bool Sweep::variesWith(Value index, IndexUses &uses) const {
  return llvm::any_of(ranges, [&](const Range &range) {
    return range.lower &&
           (uses.uses(range.lower, index) || uses.uses(range.upper, index));
  });
}

bool Sweep::followsData() const {
  return llvm::any_of(ranges, [&](const Range &range) {
    return range.lower &&
           (dependsOnData(range.lower) || dependsOnData(range.upper));
  });
}

SmallVector<ein::LoadOp> Sweep::findEndangeredBounds() const {
  SmallVector<Operation *> roots;
  for (const Range &range : ranges)
    if (range.lower)
      roots.append({range.lower.getDefiningOp(), range.upper.getDefiningOp()});
  SmallVector<ein::LoadOp> loads;
  for (Operation *needed : backwardSlice(roots, ein::isHostValue))
    needed->walk([&](ein::LoadOp load) {
      auto isStoredHere = [&](Operation *user) {
        return isa<ein::StoreOp>(user) &&
               user->getParentOfType<ein::StageOp>()->isAncestor(op);
      };
      if (ein::declarationOf(load.getTensor()).getReplaceable() ||
          llvm::any_of(load.getTensor().getUsers(), isStoredHere))
        loads.push_back(load);
    });
  return loads;
}

Value heddle::unitSubscriptOf(Operation *access) {
  return TypeSwitch<Operation *, Value>(access)
      .Case<ein::LoadOp, ein::StoreOp>([](auto op) {
        std::optional<unsigned> unit = op.getTensor().getType().getUnit();
        return unit ? op.getSubscripts()[*unit] : Value();
      })
      .Default(Value());
}

Operation *heddle::guardedBy(Operation *branch) {
  auto ifOp = dyn_cast<scf::IfOp>(branch);
  if (!ifOp || ifOp.elseBlock() ||
      !llvm::hasSingleElement(ifOp.thenBlock()->without_terminator()))
    return nullptr;
  return &ifOp.thenBlock()->front();
}

static unsigned rankOf(Operation *access) {
  return cast<ein::TensorType>(
             access->getOperand(isa<ein::StoreOp>(access)).getType())
      .getRank();
}

/// Puts first the indices along which accesses of many dimensions are
/// contiguous, and otherwise the later ones. The order must not change between
/// scheduling and tiling, when accesses are padded and merged.
static void sortRanges(Sweep &sweep) {
  DenseMap<Value, size_t> merits;
  sweep.op->walk([&](Operation *op) {
    if (Value subscript = unitSubscriptOf(op))
      for (auto [index, factor] : LinearForm(subscript).terms)
        merits[index] =
            std::max<size_t>(merits[index], factor == 1 ? rankOf(op) : 0);
  });
  auto meritOf = [&](const Sweep::Range &range) {
    return std::pair(merits[range.index],
                     cast<BlockArgument>(range.index).getArgNumber());
  };
  llvm::sort(sweep.ranges,
             [&](auto &a, auto &b) { return meritOf(a) > meritOf(b); });
}

static Sweep::Range rangeOf(ein::StageOp stage, unsigned number) {
  return {stage.getBody()->getArgument(number), stage.getIndexName(number),
          nullptr, stage.getExtents()[number]};
}

SmallVector<Sweep> heddle::findSweeps(ein::StageOp stage, IndexUses &uses) {
  SmallVector<Sweep> sweeps;
  SmallVector<Value> swept = stage.getSweptIndices();
  for (Operation &op : *stage.getBody()) {
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && swept.empty() &&
                                              !loop.getNumResults() &&
                                              isOneInteger(loop.getStep()))
      sweeps.push_back({loop,
                        {{loop.getInductionVar(), "term", loop.getLowerBound(),
                          loop.getUpperBound()}}});
    auto reduce = dyn_cast<ein::ReduceOp>(op);
    if (!reduce || reduce.getScan() || uses.usesAny(reduce.getResult(0), swept))
      continue;
    Sweep &sweep = sweeps.emplace_back(Sweep{reduce});
    for (auto [number, index] :
         llvm::enumerate(reduce.getTerm().getArguments()))
      sweep.ranges.push_back({index, reduce.getIndexName(number),
                              reduce.getLower()[number],
                              reduce.getUpper()[number]});
  }
  Sweep &own = sweeps.emplace_back(Sweep{stage});
  for (Value index : swept)
    own.ranges.push_back(
        rangeOf(stage, cast<BlockArgument>(index).getArgNumber()));
  llvm::for_each(sweeps, sortRanges);
  return sweeps;
}

SmallVector<StageAxis> heddle::findAxes(ein::StageOp stage,
                                        ArrayRef<Sweep> sweeps) {
  SmallVector<StageAxis> axes;
  for (unsigned number : llvm::seq<unsigned>(stage.getExtents().size()))
    if (!stage.isSwept(number))
      axes.push_back({{rangeOf(stage, number)}});
  size_t outer = axes.size();
  // The stage's own names come first, as they are the ones that users see.
  for (const Sweep &sweep : llvm::reverse(sweeps))
    for (auto [place, range] : llvm::enumerate(sweep.ranges)) {
      if (outer + place == axes.size())
        axes.push_back({.isInner = true});
      axes[outer + place].ranges.push_back(range);
    }

  llvm::StringSet<> taken;
  for (StageAxis &axis : axes)
    if (const Sweep::Range &own = axis.ranges.front();
        !own.lower && taken.insert(own.name).second)
      axis.names.push_back(own.name);
  for (StageAxis &axis : axes) {
    for (const Sweep::Range &range : axis.ranges)
      if (taken.insert(range.name).second)
        axis.names.push_back(range.name);
    for (Scan scan : findScans(stage))
      if (StringRef name = scan.reduce.getIndexName(0);
          axis.isInner && axis.ranges.front().index == scan.index &&
          taken.insert(name).second)
        axis.names.push_back(name);
    for (std::string name = axis.ranges.front().name.str(); axis.names.empty();)
      if (taken.insert(name += "'").second)
        axis.names.push_back(StringAttr::get(stage.getContext(), name));
  }
  return axes;
}
