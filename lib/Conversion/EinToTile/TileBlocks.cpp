//===- TileBlocks.cpp - Tile stages onto blocks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StageTiler.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Schedule/Architecture.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_TILEBLOCKSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

static LogicalResult tileStage(ein::StageOp stage) {
  ein::ScheduleAttr schedule = stage.getScheduleAttr();
  if (!schedule || (schedule.getMma() && schedule.getTile().size() < 2))
    return stage.emitOpError(
        "needs a complete schedule; run ein-choose-schedule first");
  const Architecture *architecture = Architecture::of(stage);
  if (!architecture)
    return failure();
  if (int64_t cluster = schedule.getCluster().value_or(1);
      !llvm::isPowerOf2_64(cluster) ||
      cluster > (schedule.getMma() ? 1 : architecture->blocksPerCluster))
    return stage.emitOpError("cannot have clusters of ")
           << cluster << " on " << architecture->name;
  return schedule.getMma() ? tileContractions(stage) : tileSweeps(stage);
}

namespace {
struct TileBlocks : heddle::impl::TileBlocksPassBase<TileBlocks> {
  void runOnOperation() override {
    for (auto stage :
         llvm::make_early_inc_range(getOperation().getOps<ein::StageOp>())) {
      if (failed(tileStage(stage)))
        return signalPassFailure();
      stage.erase();
    }
  }
};
} // namespace
