//===- Coalesce.cpp - Coalesced, vectorised access ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Webs.h"
#include "Widths.h"
#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_COALESCEPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

/// The stores of \p web, and then its loads, one of the most axes first.
static SmallVector<Access> accessesOf(const SetVector<Value> &web) {
  SmallVector<Access> stores, loads;
  for (Value tile : web) {
    if (auto load = tile.getDefiningOp<LoadOp>())
      loads.emplace_back(load);
    for (Operation *user : tile.getUsers())
      if (auto store = dyn_cast<StoreOp>(user))
        stores.emplace_back(store);
  }
  auto axisCount = [](const Access &access) {
    return access.axes.size() - llvm::count(access.axes, -1);
  };
  if (!loads.empty())
    std::iter_swap(
        loads.begin(),
        llvm::max_element(loads, [&](const Access &a, const Access &b) {
          return axisCount(a) < axisCount(b);
        }));
  stores.append(loads);
  return stores;
}

static void coalesce(Value tile, int64_t warps) {
  ArrayRef<int64_t> shape = typeOf(tile).getShape();
  std::optional<unsigned> axis;
  int64_t width = 1;
  for (const Access &access : accessesOf(webOf(tile))) {
    if (!axis)
      axis = access.contiguousAxis();
    if (axis == access.contiguousAxis())
      width = std::max(width, access.width);
  }
  // With no rectangle to follow, the scalar reads run the way the rows will.
  for (Operation *user : tile.getUsers())
    if (auto share = dyn_cast<ShareOp>(user); share && !axis)
      axis = share.getRows() ^ unsigned(share.getStaging().getTransposed());
  assignLayout(tile, coalescedLayout(shape, axis.value_or(shape.size() - 1),
                                     width, warps));
}

/// \p layout with as many lanes on adjacent runs of \p width along \p axis as
/// trading them for registers can give.
static Layout lineUpLanes(Layout layout, unsigned axis, int64_t width) {
  Layout::Bases &registers = layout.bases[Layout::Register],
                &lanes = layout.bases[Layout::Lane];
  for (int64_t step = width; step < width * warpSize; step *= 2) {
    if (llvm::is_contained(lanes, layout.along(axis, step)))
      continue;
    Coord *held = llvm::find(registers, layout.along(axis, step));
    Coord *across = llvm::find_if(lanes, [&](const Coord &basis) {
      return !basis[axis] && llvm::any_of(basis, llvm::identity());
    });
    if (held == registers.end() || across == lanes.end())
      break;
    std::swap(*held, *across);
  }
  return layout;
}

/// Trades lanes for registers if one instruction would write partial sectors.
static void fillSectors(StoreOp store) {
  constexpr int64_t sectorBytes = 32;
  Value value = store.getValue();
  std::optional<unsigned> axis = Access(store).contiguousAxis();
  if (!axis)
    return;
  const Layout &layout = layoutOf(value);
  int64_t run = layout.contiguity(*axis);
  while (
      llvm::is_contained(layout.bases[Layout::Lane], layout.along(*axis, run)))
    run *= 2;
  int64_t width = store.getWidth(), bytes = bytesOf(value.getType());
  Layout wider =
      run * bytes < sectorBytes ? widenRuns(layout, *axis, width) : layout;
  // Where rows are unaligned, runs cannot grow, but lanes can follow the row.
  if (wider == layout && width * bytes < 8 &&
      store->getParentOfType<LaunchOp>().getSchedule().getMma() >
          ein::Mma::None)
    wider = lineUpLanes(layout, *axis, width);
  if (wider == layout)
    return;
  OpBuilder builder(store);
  store.getValueMutable().assign(ShuffleOp::create(
      builder, store.getLoc(), tileType(typeOf(value).getElementType(), wider),
      value));
}

namespace {
struct Coalesce : tile::impl::CoalescePassBase<Coalesce> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<LaunchOp>()) {
      chooseWidths(launch);
      launch.walk([&](Operation *op) {
        for (Value result : op->getResults())
          if (isTile(result) && !hasLayout(result))
            coalesce(result, launch.getWarps());
      });
      launch.walk(fillSectors);
    }
  }
};
} // namespace
