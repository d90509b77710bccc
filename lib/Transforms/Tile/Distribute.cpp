//===- Distribute.cpp - Layouts where there is no contraction -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Widths.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_DISTRIBUTEPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

/// What every architecture can give a block for its rows.
constexpr int64_t parkedBytes = 80 * 1024;

/// The run along the last axis that all the largest accesses can move at once.
/// With a longer one, adjacent lanes would miss each other's sectors.
static int64_t commonRun(LaunchOp launch, unsigned last) {
  int64_t largest = 0, run = 1;
  launch.walk([&](Operation *op) {
    std::optional<Access> access = Access::of(op);
    if (!access)
      return;
    RankedTensorType tile =
        typeOf(op->getNumResults() ? op->getResult(0) : op->getOperand(0));
    bool isAlong =
        access->contiguousAxis() == last || !isa<LoadOp, StoreOp>(op);
    if (!isAlong || tile.getDimSize(last) == 1 ||
        tile.getNumElements() < largest)
      return;
    run = tile.getNumElements() > largest ? access->width
                                          : std::min(run, access->width);
    largest = tile.getNumElements();
  });
  launch.walk([&](ScanOp scan) {
    if (scan.getAxis() == last)
      run = typeOf(scan.getResult(0)).getDimSize(last);
  });
  return run;
}

/// Whether threads may come to \p op different numbers of times.
static bool mayDiverge(Operation *op) {
  for (auto loop = op->getParentOfType<scf::ForOp>(); loop;
       loop = loop->getParentOfType<scf::ForOp>())
    if (llvm::any_of(
            backwardSlice(loop.getUpperBound().getDefiningOp(), isTile),
            llvm::IsaPred<ExtractOp>))
      return true;
  return false;
}

/// Has \p load follow its tensor's rows, and turns the tile in shared memory.
static void turnIfAcross(LoadOp load, LaunchOp launch) {
  constexpr int64_t sectorBytes = 32, bankBytes = 4, maxTileBytes = 48 * 1024;
  RankedTensorType type = typeOf(load);
  std::optional<unsigned> axis = Access(load).contiguousAxis();
  unsigned last = type.getRank() - 1;
  if (!axis || *axis == last || !llvm::is_contained(load.getAxes(), last) ||
      powerOfTwoIn(type.getDimSize(*axis)) * bytesOf(type) < sectorBytes ||
      type.getNumElements() * bytesOf(type) > maxTileBytes || mayDiverge(load))
    return;
  OpBuilder builder(load->getNextNode());
  auto staging = builder.getAttr<ein::StagingAttr>(
      "", ein::Arrangement::Pad, llvm::divideCeil(bankBytes, bytesOf(type)),
      false);
  auto share = ShareOp::create(builder, load.getLoc(), type, load, staging,
                               *axis, /*cluster=*/nullptr);
  load.getResult().replaceAllUsesExcept(share, share);
  load.getResult().setType(
      tileType(type.getElementType(),
               coalescedLayout(type.getShape(), *axis, load.getWidth(),
                               launch.getWarps())));
}

/// Has each user of \p load read the tile from shared memory, so that registers
/// need not hold it between sweeps. Takes its bytes from \p room.
static void parkIfReused(LoadOp load, ein::StagingAttr staging, int64_t &room) {
  RankedTensorType type = typeOf(load);
  int64_t bytes = type.getNumElements() * bytesOf(type);
  SetVector<Operation *> users(load->user_begin(), load->user_end());
  if (users.size() < 2 || bytes > room ||
      layoutOf(type).broadcastThreadBits() ||
      !isa<LaunchOp>(load->getParentOp()) ||
      llvm::any_of(users, [&](Operation *user) {
        return user->getBlock() != load->getBlock();
      }))
    return;
  room -= bytes;
  for (Operation *user : users) {
    OpBuilder builder(user);
    user->replaceUsesOfWith(
        load, ShareOp::create(builder, load.getLoc(), type, load, staging,
                              type.getRank() - 1, /*cluster=*/nullptr));
  }
}

static LogicalResult distribute(LaunchOp launch) {
  ein::ScheduleAttr schedule = launch.getSchedule();
  SmallVector<Value> tiles;
  launch.walk([&](Operation *op) {
    llvm::append_range(tiles, op->getResults());
    if (auto loop = dyn_cast<scf::ForOp>(op))
      llvm::append_range(tiles, loop.getRegionIterArgs());
  });
  llvm::erase_if(
      tiles, [](Value value) { return !isTile(value) || hasLayout(value); });
  if (schedule.getMma() || schedule.getRegisters().empty() || tiles.empty())
    return success();

  Coord shape, threads;
  int64_t total = 1;
  for (auto [tile, registers] :
       llvm::zip(schedule.getTile(), schedule.getRegisters())) {
    shape.push_back(tile.getValue());
    total *= threads.emplace_back(tile.getValue() /
                                  std::max<int64_t>(registers.getValue(), 1));
  }
  if (!llvm::isPowerOf2_64(total) ||
      total > int64_t(launch.getWarps()) * warpSize ||
      llvm::any_of(tiles, [&](Value tile) {
        return typeOf(tile).getRank() != int64_t(shape.size());
      }))
    return launch.emitOpError(
        "needs `tile` and `registers` for each axis, that its warps can share");
  chooseWidths(launch);
  Layout whole = distributedLayout(
      shape, threads, commonRun(launch, shape.size() - 1), launch.getWarps());
  for (Value tile : tiles) {
    std::optional<Layout> layout = whole.narrowTo(typeOf(tile).getShape());
    if (!layout)
      return emitError(tile.getLoc(), "a tile is no part of its launch's");
    tile.setType(tileType(typeOf(tile).getElementType(), *layout));
  }
  int64_t room = parkedBytes;
  launch.walk([&](LoadOp load) {
    ein::StagingAttr staging =
        schedule.getStaging(ein::declarationOf(load.getTensor()).getName());
    if (staging && staging.getArrangement() == ein::Arrangement::Pad)
      turnIfAcross(load, launch);
    else if (staging && staging.getArrangement() == ein::Arrangement::Dense)
      parkIfReused(load, staging, room);
  });
  return success();
}

namespace {
struct Distribute : tile::impl::DistributePassBase<Distribute> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<LaunchOp>())
      if (failed(distribute(launch)))
        return signalPassFailure();
  }
};
} // namespace
