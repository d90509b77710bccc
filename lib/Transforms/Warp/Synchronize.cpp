//===- Synchronize.cpp - Ring steps into barriers -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Transforms/Warp/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_SYNCHRONIZEPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

/// Replaces each \p StepOp of \p ring by what \p emit builds.
template <typename StepOp, typename Emit>
static void lower(RingOp ring, Emit emit) {
  for (StepOp step : usersOf<StepOp>(ring)) {
    Arithmetic builder(step);
    emit(builder, step);
    step.erase();
  }
}

/// The same threads fill and read the ring. Each slot is acquired after a wait
/// that follows its last read, so the wait's barrier serves both ends. Only a
/// ring of one stage needs a second.
static void synchronizeBlock(RingOp ring) {
  int64_t stages = ring.getType().getStages();
  bool hasCopies = !usersOf<CopyAsyncOp>(ring).empty();
  bool feedsWgmma = !usersOf<WgmmaOp>(ring).empty();
  bool spansCluster = llvm::any_of(usersOf<ReadOp>(ring), [](ReadOp read) {
    return read.getCluster().has_value();
  });
  lower<AcquireOp>(ring, [](Arithmetic &, AcquireOp) {});
  lower<PublishOp>(ring, [&](Arithmetic &builder, PublishOp) {
    if (hasCopies)
      CommitOp::create(builder);
  });
  lower<WaitOp>(ring, [&](Arithmetic &builder, WaitOp) {
    if (hasCopies)
      WaitCopiesOp::create(builder, std::max<int64_t>(stages - 2, 0));
    if (feedsWgmma)
      ProxyFenceOp::create(builder);
    if (spansCluster)
      ClusterBarrierOp::create(builder, /*relaxed=*/false);
    else
      BarrierOp::create(builder);
  });
  lower<ReleaseOp>(ring, [&](Arithmetic &builder, ReleaseOp release) {
    // At the launch's end, a block has only to stay while others read its
    // memory.
    bool isLast = isa<tile::LaunchOp>(release->getParentOp()) &&
                  llvm::all_of(llvm::make_range(release->getIterator(),
                                                release->getBlock()->end()),
                               llvm::IsaPred<ReleaseOp, ClusterBarrierOp>);
    if (spansCluster &&
        (!isLast ||
         llvm::none_of(release->getBlock()->getOps<ClusterBarrierOp>(),
                       std::mem_fn(&ClusterBarrierOp::getRelaxed))))
      ClusterBarrierOp::create(builder, /*relaxed=*/isLast);
    else if (stages == 1 && !isLast)
      BarrierOp::create(builder);
  });
  // The groups that are left are empty, so no copy is still in flight.
  lower<DrainOp>(
      ring, [](Arithmetic &builder, DrainOp) { BarrierOp::create(builder); });
}

/// A producer fills the ring by TMA, and the launch's warps read it.
static void synchronizeRoles(RingOp ring, int64_t consumerWarps) {
  int64_t stages = ring.getType().getStages();
  Arithmetic outer(ring);
  outer.setInsertionPointAfter(ring);
  auto type = outer.getType<MbarriersType>(stages);
  Value full = MbarriersOp::create(outer, type, 1, nullptr);
  Value empty = MbarriersOp::create(outer, type, consumerWarps, nullptr);

  int64_t bytes = 0;
  for (CopyTmaOp copy : usersOf<CopyTmaOp>(ring)) {
    bytes += copy.getBuffer().getType().getBytes();
    copy.getMbarriersMutable().assign(full);
    copy.getPositionMutable().assign(
        copy.getBuffer().getDefiningOp<SlotOp>().getPosition());
  }
  lower<AcquireOp>(ring, [&](Arithmetic &builder, AcquireOp acquire) {
    // The slot was last used a lap ago, which has the parity of a lap ahead. A
    // new mbarrier counts that phase as over, so the first lap does not wait.
    MbarrierWaitOp::create(builder, empty,
                           builder.add(acquire.getPosition(), stages));
    MbarrierExpectOp::create(builder, full, acquire.getPosition(), bytes);
  });
  lower<PublishOp>(ring, [](Arithmetic &, PublishOp) {});
  lower<WaitOp>(ring, [&](Arithmetic &builder, WaitOp wait) {
    MbarrierWaitOp::create(builder, full, wait.getPosition());
  });
  lower<ReleaseOp>(ring, [&](Arithmetic &builder, ReleaseOp release) {
    MbarrierArriveOp::create(builder, empty, release.getPosition());
  });
}

static LogicalResult synchronize(tile::LaunchOp launch) {
  SmallVector<RingOp> rings;
  launch.walk([&](WaitOp wait) {
    if (auto ring = wait.getRing().getDefiningOp<RingOp>();
        !llvm::is_contained(rings, ring))
      rings.push_back(ring);
  });
  RolesOp roles;
  for (RingOp ring : rings) {
    if (!isFilledByTma(ring)) {
      synchronizeBlock(ring);
      continue;
    }
    roles = usersOf<CopyTmaOp>(ring).front()->getParentOfType<RolesOp>();
    if (!roles)
      return ring.emitOpError(
          "is filled by TMA, but has no producer; run warp-specialize first");
    synchronizeRoles(ring, launch.getWarps());
  }
  if (roles) {
    // No role may use an mbarrier before it is initialised.
    Arithmetic builder(roles);
    ProxyFenceOp::create(builder);
    BarrierOp::create(builder);
  }
  return success();
}

namespace {
struct Synchronize : warp::impl::SynchronizePassBase<Synchronize> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<tile::LaunchOp>())
      if (failed(synchronize(launch)))
        return signalPassFailure();
  }
};
} // namespace
