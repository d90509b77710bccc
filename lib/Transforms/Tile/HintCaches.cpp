//===- HintCaches.cpp - What the caches may assume ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_HINTCACHESPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

static void hintCaches(LaunchOp launch) {
  SmallVector<Value> written;
  DenseMap<Value, SmallVector<LoadOp>> loads;
  launch.walk([&](Operation *op) {
    if (isa<StoreOp, ScatterOp, ein::StoreOp>(op))
      written.push_back(op->getOperand(1));
    else if (auto load = dyn_cast<LoadOp>(op))
      loads[load.getTensor()].push_back(load);
  });
  // A lone store depends on the reads of all that it could replace.
  auto isConstant = [&](Value tensor) {
    return !llvm::is_contained(written, tensor) &&
           (!ein::declarationOf(tensor).getReplaceable() ||
            written.size() <= 1);
  };
  // Neither another block nor a later sweep reads the same elements.
  ein::ScheduleAttr schedule = launch.getSchedule();
  auto isLastUse = [&](LoadOp load) {
    return load == loads[load.getTensor()].back() &&
           llvm::none_of(
               loads[load.getTensor()],
               [](LoadOp other) { return other.getShift().has_value(); }) &&
           llvm::count(load.getAxes(), -1) + schedule.getTile().size() ==
               load.getAxes().size() &&
           load.getAxes().size() >=
               cast<ein::TensorType>(written.back().getType()).getRank();
  };

  bool streams = schedule.getStream() == true && !written.empty();
  launch.walk([&](LoadOp load) {
    if (isConstant(load.getTensor()))
      load.setCaching(streams && isLastUse(load) ? Caching::Stream
                                                 : Caching::Constant);
  });
  launch.walk([&](GatherOp gather) {
    if (isConstant(gather.getTensor()))
      gather.setCaching(Caching::Constant);
  });
  launch.walk([&](StoreOp store) {
    if (streams && !ein::declarationOf(store.getTensor()).getTemporary())
      store.setCaching(Caching::Stream);
  });
}

namespace {
struct HintCaches : tile::impl::HintCachesPassBase<HintCaches> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<LaunchOp>())
      if (!launch.getSchedule().getMma())
        hintCaches(launch);
  }
};
} // namespace
