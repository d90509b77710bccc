//===- Reductions.cpp - Reductions and scans in a warp --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace heddle;
using tile::layoutOf;
using tile::typeOf;

namespace {
/// Works on tuples of states, with the body of a reduction or a scan.
class Merger {
public:
  Merger(Emitter &emitter, Operation *op)
      : emitter(emitter), body(op->getRegion(0).front()) {}

  /// The tuple in each register of \p tiles.
  SmallVector<Values> tuplesOf(ValueRange tiles, ArrayRef<ValueRange> parts) {
    SmallVector<Values> tuples;
    for (auto [tile, own] : llvm::zip_equal(tiles, parts)) {
      Values elements = emitter.toElements(own, typeOf(tile));
      tuples.resize(elements.size());
      for (auto [tuple, element] : llvm::zip_equal(tuples, elements))
        tuple.push_back(element);
    }
    return tuples;
  }

  SmallVector<Values> partsOf(ArrayRef<Values> tuples, ValueRange tiles) {
    return llvm::map_to_vector(llvm::seq(tiles.size()), [&](size_t state) {
      return emitter.toParts(
          llvm::map_to_vector(
              tuples, [&](const Values &tuple) { return tuple[state]; }),
          typeOf(tiles[state]));
    });
  }

  Values merge(Values earlier, ArrayRef<Value> later) {
    llvm::append_range(earlier, later);
    return ein::inlineCopy(emitter, body, earlier);
  }

  /// A tree has shorter chains than a row, and smaller errors.
  Values mergeAll(ArrayRef<Values> tuples) {
    if (tuples.size() == 1)
      return tuples.front();
    Values first = mergeAll(tuples.take_front(tuples.size() / 2));
    return merge(first, mergeAll(tuples.drop_front(tuples.size() / 2)));
  }

  /// Adds \p tuples to \p sum by FMA, if they are products, masked or not, and
  /// the merge is a sum.
  std::optional<Values> addProducts(Value sum, ArrayRef<Values> tuples) {
    auto maskOf = [](Value term) {
      auto mask = term.getDefiningOp<arith::SelectOp>();
      return mask && matchPattern(mask.getFalseValue(), m_AnyZeroFloat())
                 ? mask
                 : nullptr;
    };
    auto productOf = [&](Value term) {
      return (maskOf(term) ? maskOf(term).getTrueValue() : term)
          .getDefiningOp<arith::MulFOp>();
    };
    if (body.getNumArguments() != 2 || body.getOperations().size() != 2 ||
        !isa<arith::AddFOp>(body.front()) ||
        !llvm::all_of(tuples, [&](const Values &tuple) {
          return bool(productOf(tuple.front()));
        }))
      return std::nullopt;
    for (const Values &tuple : tuples) {
      arith::MulFOp product = productOf(tuple.front());
      Value next =
          math::FmaOp::create(emitter, product.getLhs(), product.getRhs(), sum);
      sum =
          maskOf(tuple.front())
              ? emitter.select(maskOf(tuple.front()).getCondition(), next, sum)
              : next;
    }
    return Values{sum};
  }

  Values mergeIf(Value condition, const Values &states, const Values &others) {
    Values merged = merge(states, others);
    for (auto [chosen, state] : llvm::zip_equal(merged, states))
      chosen = emitter.select(condition, chosen, state);
    return merged;
  }

  Values exchange(ArrayRef<Value> tuple, unsigned laneBit) {
    return llvm::map_to_vector(tuple, [&](Value state) {
      return emitter.exchange(state, 1 << laneBit);
    });
  }

private:
  Emitter &emitter;
  Block &body;
};
} // namespace

/// Merges registers, and then lanes by a butterfly. The merge is commutative,
/// so all lanes end with the same bits.
static SmallVector<Values> lowerReduce(Emitter &emitter, tile::ReduceOp reduce,
                                       Parts<tile::ReduceOp> parts) {
  Merger merger(emitter, reduce);
  const Layout &source = layoutOf(reduce.getInputs().front()),
               &result = layoutOf(reduce.getResult(0));
  SmallVector<SmallVector<Values>> groups(result.count(Layout::Register));
  for (auto [number, tuple] :
       llvm::enumerate(merger.tuplesOf(reduce.getInputs(), parts.getInputs())))
    groups[source.registerIn(result, number)].push_back(tuple);
  SmallVector<Values> inits =
                          merger.tuplesOf(reduce.getInits(), parts.getInits()),
                      totals;
  int64_t lanes = result.broadcastThreadBits() & ~source.broadcastThreadBits();
  for (auto [number, group] : llvm::enumerate(groups)) {
    if (std::optional<Values> sum =
            inits.empty() || lanes
                ? std::nullopt
                : merger.addProducts(inits[number].front(), group)) {
      totals.push_back(*sum);
      continue;
    }
    Values total = merger.mergeAll(group);
    for (unsigned bit : llvm::seq(laneBits))
      if (lanes >> bit & 1)
        total = merger.merge(total, merger.exchange(total, bit));
    totals.push_back(inits.empty() ? total
                                   : merger.merge(inits[number], total));
  }
  return merger.partsOf(totals, reduce.getResults());
}

/// A thread scans its run, and then merges into it the totals of the warps and
/// the lanes before it.
static SmallVector<Values> lowerScan(Emitter &emitter, tile::ScanOp scan,
                                     Parts<tile::ScanOp> parts) {
  Merger merger(emitter, scan);
  const Layout &layout = layoutOf(scan.getResult(0));
  unsigned axis = scan.getAxis();
  SmallVector<Values> tuples =
                          merger.tuplesOf(scan.getInputs(), parts.getInputs()),
                      inits =
                          merger.tuplesOf(scan.getInits(), parts.getInits()),
                      totals =
                          merger.tuplesOf(scan.getTotals(), parts.getTotals());
  Value warp =
      emitter.threadCoordinate(layout.collapse(axis, Layout::Lane), axis);

  forEachRun(layout, axis, layout.contiguity(axis),
             [&](Coord coord, ArrayRef<int64_t> registers) {
               SmallVector<int64_t> run(registers);
               if (scan.getReverse())
                 std::reverse(run.begin(), run.end());
               for (auto [previous, next] :
                    llvm::zip(run, llvm::drop_begin(run)))
                 tuples[next] = merger.merge(tuples[previous], tuples[next]);

               Values before = inits[layout.registerIn(
                          layoutOf(scan.getInits().front()), run.front())],
                      total = tuples[run.back()];
               if (!totals.empty())
                 for (const Layout &all = layoutOf(scan.getTotals().front());
                      coord[axis] < all.shape[axis]; ++coord[axis])
                   before = merger.mergeIf(
                       scan.getReverse() ? emitter.less(warp, coord[axis])
                                         : emitter.greater(warp, coord[axis]),
                       before, totals[all.indexOf(Layout::Register, coord)]);
               for (unsigned bit : llvm::seq(laneBits)) {
                 if (!layout.bases[Layout::Lane][bit][axis])
                   continue;
                 Values other = merger.exchange(total, bit);
                 before = merger.mergeIf(
                     emitter.equal(emitter.bitAnd(emitter.threadId(), 1 << bit),
                                   scan.getReverse() ? 0 : 1 << bit),
                     before, other);
                 total = merger.merge(total, other);
               }
               for (int64_t number : run)
                 tuples[number] = merger.merge(before, tuples[number]);
             });
  return merger.partsOf(tuples, scan.getResults());
}

void heddle::addReductionLowerings(Lowerings &lowerings) {
  lowerings.add<tile::ReduceOp>(lowerReduce);
  lowerings.add<tile::ScanOp>(lowerScan);
  lowerings.add<tile::ExtractOp>([](Emitter &, tile::ExtractOp, auto parts) {
    return Values(parts.getSource());
  });
}
