//===- CrossWarps.cpp - Reductions beyond one warp ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Transforms/Tile/Passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_CROSSWARPSPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

using Tiles = SmallVector<Value>;

namespace {
/// Builds the steps of one reduction or scan, before it.
class Crossing {
public:
  explicit Crossing(Operation *op)
      : builder(op->getLoc(), op), merge(op->getRegion(0)) {}

  Tiles reduce(ValueRange inputs, const Layout &layout) {
    if (layoutOf(inputs.front()) == layout)
      return inputs;
    auto types = llvm::map_to_vector(inputs, [&](Value input) -> Type {
      return tileType(getElementTypeOrSelf(input), layout);
    });
    auto step = ReduceOp::create(builder, types, inputs, ValueRange());
    IRMapping mapping;
    merge.cloneInto(&step.getBodyRegion(), mapping);
    return step.getResults();
  }

  Tiles share(ValueRange inputs, const Layout &layout,
              std::optional<unsigned> clusterAxis = {}) {
    auto staging = builder.getAttr<ein::StagingAttr>(
        "", ein::Arrangement::Dense, 0, false);
    return llvm::map_to_vector(inputs, [&](Value input) -> Value {
      auto share = ShareOp::create(
          builder, tileType(getElementTypeOrSelf(input), layout), input,
          staging, layout.rank() - 1, nullptr);
      share.setCluster(clusterAxis);
      return share;
    });
  }

private:
  ImplicitLocOpBuilder builder;
  Region &merge;
};
} // namespace

static void crossWarps(ScanOp scan) {
  unsigned axis = scan.getAxis();
  if (!scan.getTotals().empty() ||
      !layoutOf(scan.getResult(0)).crossesWarps(axis))
    return;
  // The carry for the next tile, which comes first, needs the same totals.
  auto carry = dyn_cast_if_present<ReduceOp>(scan->getPrevNode());
  bool isCarried = carry && llvm::equal(carry.getInputs(), scan.getInputs()) &&
                   llvm::equal(carry.getInits(), scan.getInits());
  Crossing crossing(isCarried ? carry.getOperation() : scan.getOperation());
  Tiles totals =
      crossing.reduce(scan.getInputs(),
                      layoutOf(scan.getResult(0)).collapse(axis, Layout::Lane));
  totals = crossing.share(totals, gatherInWarps(layoutOf(totals.front()), axis,
                                                /*inRegisters=*/true));
  scan.getTotalsMutable().assign(totals);
  if (isCarried)
    carry.getInputsMutable().assign(totals);
}

/// A layout of \p shape with no element in two threads, unless there are too
/// few, in which \p axes cross no warps.
static Layout spreadLayout(ArrayRef<int64_t> shape, ArrayRef<unsigned> axes,
                           int64_t warps) {
  Coord kept(shape);
  for (unsigned axis : axes)
    kept[axis] = 1;
  Layout layout = coalescedLayout(kept, shape.size() - 1, 1, warps);
  // Idle warps take over from lanes, which frees those for the axes.
  for (unsigned axis : axes)
    for (int64_t ways = 1; ways < shape[axis]; ways *= 2)
      if (Coord *idle =
              llvm::find(layout.bases[Layout::Warp], Coord(shape.size(), 0));
          idle != layout.bases[Layout::Warp].end())
        if (auto lane = llvm::find_if(llvm::reverse(layout.bases[Layout::Lane]),
                                      [](const Coord &basis) {
                                        return llvm::any_of(basis,
                                                            llvm::identity());
                                      });
            lane != layout.bases[Layout::Lane].rend())
          std::swap(*idle, *lane);
  for (unsigned axis : axes)
    layout = extendInWarps(layout, axis, shape[axis]);
  return layout;
}

static LogicalResult crossWarps(ReduceOp reduce) {
  auto launch = reduce->getParentOfType<LaunchOp>();
  const Layout &result = layoutOf(reduce.getResult(0));
  SmallVector<unsigned> axes;
  for (unsigned axis : llvm::seq(result.rank()))
    if (layoutOf(reduce.getInputs().front()).crossesWarps(axis) &&
        !result.crossesWarps(axis))
      axes.push_back(axis);
  Crossing crossing(reduce);
  Tiles inputs(reduce.getInputs());

  // Where a thread needs several results, it is cheaper for each to be finished
  // by one thread, and then handed round, than by every warp.
  ArrayRef<int64_t> shape = typeOf(inputs.front()).getShape();
  bool isSpread =
      result.count(Layout::Register) > 2 && !axes.empty() &&
      llvm::equal(result.shape, shape, [](int64_t kept, int64_t whole) {
        return kept == 1 || kept == whole;
      });
  Layout finished = result;
  if (!axes.empty()) {
    Coord totals = result.shape;
    for (unsigned axis : axes)
      totals[axis] =
          layoutOf(inputs.front()).collapse(axis, Layout::Lane).shape[axis];
    Layout layout = *layoutOf(inputs.front()).narrowTo(totals);
    inputs = crossing.reduce(inputs, layout);
    for (unsigned axis : axes)
      layout = gatherInWarps(layout, axis, /*inRegisters=*/false);
    if (isSpread) {
      layout = spreadLayout(layout.shape, axes, launch.getWarps());
      finished = *layout.narrowTo(result.shape);
    }
    inputs = crossing.share(inputs, layout);
  }
  if (reduce.getCluster()) {
    unsigned axis = llvm::find(result.shape, 1) - result.shape.begin();
    if (axis == result.rank())
      return reduce.emitOpError("needs an axis for the blocks of its cluster");
    inputs = crossing.share(
        crossing.reduce(inputs, finished),
        extendInWarps(finished, axis,
                      launch.getSchedule().getCluster().value_or(1)),
        axis);
    reduce.setCluster(false);
  }
  if (isSpread)
    inputs = crossing.share(crossing.reduce(inputs, finished), result);
  reduce.getInputsMutable().assign(inputs);
  return success();
}

namespace {
struct CrossWarps : tile::impl::CrossWarpsPassBase<CrossWarps> {
  void runOnOperation() override {
    auto isReady = [](Operation *op) { return hasLayout(op->getResult(0)); };
    getOperation().walk([&](ScanOp scan) {
      if (isReady(scan))
        crossWarps(scan);
    });
    getOperation().walk([&](ReduceOp reduce) {
      if (isReady(reduce) && failed(crossWarps(reduce)))
        signalPassFailure();
    });
  }
};
} // namespace
