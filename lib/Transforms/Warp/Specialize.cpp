//===- Specialize.cpp - A producer warp for TMA ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Schedule/Architecture.h"
#include "heddle/Transforms/Warp/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

/// Clones those of \p work that are in \p block, with the loops around them and
/// the scalars that they need. The loops carry nothing.
static void cloneWork(Arithmetic &builder, Block &block,
                      const DenseSet<Operation *> &work, Operation *scope,
                      IRMapping mapping) {
  for (Operation &op : block) {
    if (work.contains(&op))
      cloneSlice(builder, &op, scope, mapping);
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop || llvm::none_of(work, [&](Operation *inner) {
          return loop->isAncestor(inner);
        }))
      continue;
    auto bound = [&](Value value) {
      return cloneSlice(builder, value, scope, mapping);
    };
    Value lower = bound(loop.getLowerBound()),
          upper = bound(loop.getUpperBound()), step = bound(loop.getStep());
    // What the body needs from outside is computed outside.
    SmallVector<Operation *> inner = llvm::filter_to_vector(
        llvm::make_pointer_range(*loop.getBody()),
        [&](Operation *other) { return work.contains(other); });
    for (Operation *needed : backwardSlice(
             inner, [&](Value value) { return !isDefinedInside(value, loop); }))
      for (Value input : inputsOf(needed))
        if (!isDefinedInside(input, loop))
          bound(input);
    auto copy = scf::ForOp::create(builder, lower, upper, step);
    copy.setUnsignedCmp(loop.getUnsignedCmp());
    mapping.map(loop.getInductionVar(), copy.getInductionVar());
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(copy.getBody());
    cloneWork(builder, *loop.getBody(), work, scope, mapping);
  }
}

/// Makes the positions in \p ring that \p role uses go on from one trip of the
/// loop around the ring's own loop to the next.
static void carryPosition(RingOp ring, Region &role) {
  auto users = llvm::filter_to_vector(ring->getUsers(), [&](Operation *user) {
    return role.isAncestor(user->getParentRegion());
  });
  auto inner = (*llvm::find_if(users, llvm::IsaPred<SlotOp>))
                   ->getParentOfType<scf::ForOp>();
  auto outer = inner ? inner->getParentOfType<scf::ForOp>() : nullptr;
  if (!outer)
    return;
  Arithmetic builder(outer);
  Value start = builder.zero(inner.getUpperBound().getType());
  outer = addCarriedValues(outer, start, start);
  Value base = outer.getRegionIterArgs().back();
  for (Operation *user : users) {
    builder.setInsertionPoint(user);
    user->setOperand(1, builder.add(base, user->getOperand(1)));
  }
  builder.setInsertionPoint(outer.getBody()->getTerminator());
  outer.getYieldedValuesMutable()->back().set(
      builder.add(base, inner.getUpperBound()));
}

static void specialize(tile::LaunchOp launch) {
  SmallVector<RingOp> rings;
  launch.walk([&](RingOp ring) {
    if (isFilledByTma(ring))
      rings.push_back(ring);
  });
  if (rings.empty() || !launch.getOps<RolesOp>().empty())
    return;

  // Registers can change hands only when one block has them all.
  RoleBudget budget(launch.getWarps());
  if (launch.getSchedule().getOccupancy() > 1)
    budget = RoleBudget(1);
  Arithmetic builder(launch);
  builder.setInsertionPointToEnd(launch.getBody());
  auto roles =
      RolesOp::create(builder, budget.producerWarps,
                      budget.consumerRegisters
                          ? builder.getI64IntegerAttr(*budget.consumerRegisters)
                          : nullptr);
  Block &consumer = roles.getConsumer().emplaceBlock();
  consumer.getOperations().splice(
      consumer.end(), launch.getBody()->getOperations(),
      launch.getBody()->begin(), roles->getIterator());

  DenseSet<Operation *> work;
  for (RingOp ring : rings) {
    ring->moveBefore(roles);
    for (Operation *user : usersOf<Operation *>(ring))
      if (isa<AcquireOp, CopyTmaOp, PublishOp>(user))
        work.insert(user);
  }
  builder.createBlock(&roles.getProducer());
  cloneWork(builder, consumer, work, roles, {});
  for (Operation *op : work)
    op->erase();
  eraseDeadOps(roles);
  for (RingOp ring : rings)
    for (Region *role : roles.getRegions())
      carryPosition(ring, *role);
}

namespace {
struct Specialize : warp::impl::SpecializePassBase<Specialize> {
  void runOnOperation() override {
    llvm::for_each(getOperation().getOps<tile::LaunchOp>(), specialize);
  }
};
} // namespace
