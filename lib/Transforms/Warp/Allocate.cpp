//===- Allocate.cpp - Lay out shared memory -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Schedule/Architecture.h"
#include "heddle/Transforms/Warp/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_ALLOCATEPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

namespace {
struct Allocation {
  Operation *op;
  /// The op in the same block that holds its last use.
  Operation *lastUse;
  int64_t start, end;

  /// Its life ends in a barrier, so a later ring needs no other protection.
  bool isLiveAt(Operation *later) const {
    Operation *sibling = op->getBlock()->findAncestorOpInBlock(*later);
    return sibling && op->isBeforeInBlock(sibling) &&
           !lastUse->isBeforeInBlock(sibling);
  }
};
} // namespace

static Operation *findLastUse(Operation *op) {
  auto ring = dyn_cast<RingOp>(op);
  Operation *last = op;
  for (Operation *user : ring ? usersOf<Operation *>(ring)
                              : llvm::to_vector_of<Operation *>(op->getUsers()))
    if (Operation *sibling = op->getBlock()->findAncestorOpInBlock(*user);
        last->isBeforeInBlock(sibling))
      last = sibling;
  // Others may still be reading until the next barrier that they all come to.
  if (auto read = dyn_cast<ReadOp>(last))
    while (last->getNextNode() && !isa<ClusterBarrierOp>(last) &&
           (read.getCluster() || !isa<BarrierOp>(last)))
      last = last->getNextNode();
  return last;
}

/// Returns the bytes that \p launch needs.
static int64_t allocate(tile::LaunchOp launch) {
  // Rings come first, as small mbarriers between them would waste alignment.
  SmallVector<Operation *> ops;
  launch.walk<WalkOrder::PreOrder>([&](RingOp ring) { ops.push_back(ring); });
  launch.walk([&](MbarriersOp mbarriers) { ops.push_back(mbarriers); });

  SmallVector<Allocation> placed;
  int64_t total = 0;
  for (Operation *op : ops) {
    auto ring = dyn_cast<RingOp>(op);
    Allocation allocation{op, findLastUse(op), 0, 0};
    for (const Allocation &other : placed)
      if (other.isLiveAt(op) || allocation.isLiveAt(other.op))
        allocation.start = std::max(allocation.start, other.end);
    allocation.start = llvm::alignTo(allocation.start,
                                     ring ? ring.getType().getAlignment() : 8);
    allocation.end = allocation.start + sharedBytesOf(op);
    if (ring)
      ring.setOffset(allocation.start);
    else
      cast<MbarriersOp>(op).setOffset(allocation.start);
    placed.push_back(allocation);
    total = std::max(total, allocation.end);
  }
  return total;
}

namespace {
struct Allocate : warp::impl::AllocatePassBase<Allocate> {
  void runOnOperation() override {
    ein::KernelOp kernel = getOperation();
    const Architecture *architecture = Architecture::of(kernel);
    if (!architecture)
      return signalPassFailure();
    for (auto launch : kernel.getOps<tile::LaunchOp>())
      if (int64_t bytes = allocate(launch);
          bytes > architecture->sharedPerBlock) {
        emitError(kernel.locateDirective("tile"))
            << "a block would need " << bytes << " bytes of shared memory, but "
            << architecture->name << " has " << architecture->sharedPerBlock
            << "; a smaller `tile` or `prefetch` would work";
        return signalPassFailure();
      }
  }
};
} // namespace
