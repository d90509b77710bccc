//===- Prefetch.cpp - Software prefetch -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Transforms/Warp/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_PREFETCHPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

/// Does \p ops of \p loop as they would be at \p step, if the loop has such a
/// step. \p given replaces values that they need. Returns what the loads among
/// them give.
static SmallVector<Value> runAtStep(Arithmetic &builder, scf::ForOp loop,
                                    Value step, ArrayRef<Operation *> ops,
                                    IRMapping given = {}) {
  if (ops.empty())
    return {};
  SmallVector<Value> loaded;
  for (Operation *op : ops)
    llvm::append_range(loaded, op->getResults());
  TypeRange types = ValueRange(loaded).getTypes();
  auto branch = scf::IfOp::create(builder, types,
                                  builder.less(step, loop.getUpperBound()),
                                  /*withElseRegion=*/!loaded.empty());

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  given.map(loop.getInductionVar(), step);
  cloneSlice(builder, ops, loop, given);
  if (!loaded.empty()) {
    scf::YieldOp::create(builder, llvm::map_to_vector(loaded, [&](Value tile) {
                           return given.lookup(tile);
                         }));
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder,
                         llvm::map_to_vector(types, [&](Type type) -> Value {
                           return tile::PoisonOp::create(builder, type);
                         }));
  }
  return branch.getResults();
}

/// The loads of \p loop that \p ops need.
static SmallVector<Operation *> loadsFor(ArrayRef<Operation *> ops,
                                         scf::ForOp loop) {
  return llvm::filter_to_vector(
      backwardSlice(ops,
                    [&](Value value) { return !isDefinedInside(value, loop); }),
      llvm::IsaPred<tile::LoadOp>);
}

static void fillAhead(RingLoop ringLoop, int64_t distance) {
  scf::ForOp loop = ringLoop.loop;
  SmallVector<Operation *> fills = ringLoop.fills();
  Arithmetic builder(loop);

  // Every position is published, filled or not, so that waits can count them.
  auto prologue = scf::ForOp::create(
      builder, loop.getLowerBound(),
      builder.add(loop.getLowerBound(), distance), loop.getStep());
  builder.setInsertionPointToStart(prologue.getBody());
  AcquireOp::create(builder, ringLoop.ring, prologue.getInductionVar());
  runAtStep(builder, loop, prologue.getInductionVar(), fills);
  PublishOp::create(builder, ringLoop.ring, prologue.getInductionVar());

  // The slot ahead is the one that the previous step read, so it is free only
  // once all threads have come to this step's wait.
  builder.setInsertionPointAfter(ringLoop.wait);
  Value ahead = builder.add(loop.getInductionVar(), distance);
  AcquireOp::create(builder, ringLoop.ring, ahead);
  auto writes = llvm::filter_to_vector(fills, llvm::IsaPred<WriteOp>);
  SmallVector<Operation *> loads = loadsFor(writes, loop), early = loads;
  llvm::append_range(
      early, llvm::make_filter_range(fills, llvm::IsaPred<CopyAsyncOp>));
  IRMapping loaded;
  for (auto [load, tile] :
       llvm::zip_equal(loads, runAtStep(builder, loop, ahead, early)))
    loaded.map(load->getResult(0), tile);

  builder.setInsertionPoint(ringLoop.release);
  runAtStep(builder, loop, ahead, writes, loaded);
  PublishOp::create(builder, ringLoop.ring, ahead);
  builder.setInsertionPointAfter(loop);
  DrainOp::create(builder, ringLoop.ring);

  fills.append({ringLoop.acquire, ringLoop.publish});
  for (Operation *op : fills)
    op->erase();
  eraseDeadOps(loop);
}

/// Double-buffers in registers the operands that bypass shared memory.
static void loadAhead(scf::ForOp loop) {
  auto contractions = llvm::filter_to_vector(
      llvm::make_pointer_range(*loop.getBody()), tile::isContraction);
  SmallVector<Operation *> loads = loadsFor(contractions, loop);
  if (loads.empty())
    return;
  Arithmetic builder(loop);
  SmallVector<Value> first =
      runAtStep(builder, loop, loop.getLowerBound(), loads);
  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> next =
      runAtStep(builder, loop, builder.add(loop.getInductionVar(), 1), loads);
  loop = addCarriedValues(loop, first, next);
  for (auto [load, carried] :
       llvm::zip_equal(loads, loop.getRegionIterArgs().take_back(loads.size())))
    load->getResult(0).replaceAllUsesWith(carried);
  eraseDeadOps(loop);
}

namespace {
struct Prefetch : warp::impl::PrefetchPassBase<Prefetch> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<tile::LaunchOp>()) {
      int64_t stages = launch.getSchedule().getPrefetch().value_or(1);
      if (stages < 2)
        continue;
      SmallVector<scf::ForOp> loops;
      launch.walk([&](scf::ForOp loop) { loops.push_back(loop); });
      for (scf::ForOp loop : loops) {
        if (std::optional<RingLoop> ringLoop = RingLoop::match(loop);
            ringLoop && ringLoop->ring.getType().getStages() == 1) {
          RingOp ring = ringLoop->ring;
          ring.getResult().setType(RingType::get(&getContext(), stages,
                                                 ring.getType().getBuffers()));
          if (!isFilledByTma(ring))
            fillAhead(*ringLoop, stages - 1);
        }
        loadAhead(loop);
      }
    }
  }
};
} // namespace
