//===- Persist.cpp - Loop over tiles in resident blocks -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_PERSISTPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

static bool isPersistent(LaunchOp launch) {
  return llvm::any_of(backwardSlice(launch.getBlocks().getDefiningOp(),
                                    [](Value) { return false; }),
                      llvm::IsaPred<ein::ProcessorsOp>);
}

static void persist(LaunchOp launch) {
  Arithmetic builder(launch);
  Value tiles = launch.getBlocks();
  Value resident = builder.mul(ein::ProcessorsOp::create(builder),
                               launch.getSchedule().getOccupancy().value_or(1));
  // More tiles than a counter can hold are left for the runtime to refuse.
  Value blocks = builder.select(builder.greater(tiles, INT32_MAX), tiles,
                                builder.min(tiles, resident));
  launch.getBlocksMutable().assign(blocks);

  Block *work = launch.getBody();
  Value tile = work->getArgument(0);
  Block *body = builder.createBlock(work, tile.getType(), tile.getLoc());
  auto loop = scf::ForOp::create(builder, body->getArgument(0),
                                 builder.convert(tiles, tile.getType()),
                                 builder.convert(blocks, tile.getType()));
  loop.setUnsignedCmp(true);
  tile.replaceAllUsesWith(loop.getInductionVar());
  loop.getBody()->getOperations().splice(loop.getBody()->begin(),
                                         work->getOperations());
  work->erase();
}

namespace {
struct Persist : tile::impl::PersistPassBase<Persist> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<LaunchOp>())
      if (launch.getSchedule().getPersist() == true && !isPersistent(launch))
        persist(launch);
  }
};
} // namespace
