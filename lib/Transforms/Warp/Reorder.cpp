//===- Reorder.cpp - Reordering across barriers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Transforms/Warp/Passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_REORDERPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

/// Whether a step of \p loop comes before \p step.
static Value followsStep(Arithmetic &builder, scf::ForOp loop, Value step) {
  return builder.greater(step, loop.getLowerBound());
}

//===----------------------------------------------------------------------===//
// Contractions on registers
//===----------------------------------------------------------------------===//

/// Moves each slice's reads above the arithmetic of the slice before, and the
/// first slice's above all that starts the next fill. Returns the last of
/// those.
static Operation *hoistReads(RingLoop ringLoop) {
  Operation *firstReadsEnd = ringLoop.wait, *previousSlice = nullptr,
            *slice = nullptr;
  for (Operation &op : llvm::make_early_inc_range(*ringLoop.loop.getBody())) {
    if (tile::isContraction(&op) && !slice) {
      slice = &op;
    } else if (isa<ReadOp>(op)) {
      if (slice)
        previousSlice = std::exchange(slice, nullptr);
      if (previousSlice) {
        op.moveBefore(previousSlice);
      } else {
        op.moveAfter(firstReadsEnd);
        firstReadsEnd = &op;
      }
    }
  }
  return firstReadsEnd;
}

/// Repeats \p contraction on other operands, if \p condition holds or is null.
static Value repeat(Arithmetic &builder, Operation *contraction,
                    ValueRange operands, Value accumulator, Value condition) {
  IRMapping mapping;
  mapping.map(contraction->getOperands().drop_back(), operands);
  mapping.map(tile::accumulatorOf(contraction).get(), accumulator);
  if (!condition)
    return builder.clone(*contraction, mapping)->getResult(0);
  return scf::IfOp::create(
             builder, condition,
             [&](OpBuilder &inner, Location loc) {
               scf::YieldOp::create(
                   inner, loc,
                   inner.clone(*contraction, mapping)->getResults());
             },
             [&](OpBuilder &inner, Location loc) {
               scf::YieldOp::create(inner, loc, accumulator);
             })
      .getResult(0);
}

/// Puts off the contraction that gives the loop's carried value \p number, so
/// that the next step does it right after \p anchor.
static scf::ForOp delay(scf::ForOp loop, unsigned number, Operation *anchor) {
  Operation *last = loop.getYieldedValues()[number].getDefiningOp();
  SmallVector<Value> operands(last->getOperands().drop_back());
  Arithmetic builder(loop);
  auto zeros = llvm::map_to_vector(operands, [&](Value operand) {
    RankedTensorType type = tile::typeOf(operand);
    return tile::createSplat(builder, builder.getLoc(), type,
                             builder.zero(type.getElementType()));
  });
  loop = addCarriedValues(loop, zeros, operands);
  (*loop.getYieldedValuesMutable())[number].set(
      tile::accumulatorOf(last).get());

  // Before the first step there is nothing to do, and zeros do just that to a
  // sum of products.
  auto dot = dyn_cast<tile::DotOp>(last);
  bool needsGuard = dot && !dot.getProduct();
  auto finish = [&](Value sum, ValueRange carried, Value step) {
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(sum.getUses()));
    llvm::erase_if(uses,
                   [&](OpOperand *use) { return use->getOwner() == last; });
    Value finished =
        repeat(builder, last, carried.take_back(operands.size()), sum,
               needsGuard ? followsStep(builder, loop, step) : nullptr);
    for (OpOperand *use : uses)
      use->set(finished);
  };
  builder.setInsertionPointAfter(anchor);
  finish(loop.getRegionIterArg(number), loop.getRegionIterArgs(),
         loop.getInductionVar());
  builder.setInsertionPointAfter(loop);
  finish(loop.getResult(number), loop.getResults(), loop.getUpperBound());
  last->erase();
  return loop;
}

static void overlapReads(RingLoop ringLoop) {
  Operation *firstReadsEnd = hoistReads(ringLoop);
  scf::ForOp loop = ringLoop.loop;
  for (unsigned number : llvm::seq(loop.getNumResults()))
    if (Operation *last = loop.getYieldedValues()[number].getDefiningOp();
        last && tile::isContraction(last))
      loop = delay(loop, number, firstReadsEnd);
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

/// Where the same threads fill the ring, they do that while the tensor cores
/// work.
static void overlapFill(RingLoop ringLoop) {
  Operation *issued = ringLoop.wait;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(*ringLoop.loop.getBody()))) {
    if (isa<WgmmaStartOp, WgmmaOp>(op)) {
      op->moveAfter(issued);
      issued = op;
    } else if (isa<WgmmaFinishOp>(op)) {
      op->moveBefore(ringLoop.release);
    }
  }
}

/// Keeps the accumulators pending through the loop. A step then waits only for
/// the one before, and releases that one's slot.
static void overlapSteps(RingLoop ringLoop) {
  scf::ForOp loop = ringLoop.loop;
  Arithmetic builder(loop);
  Operation *afterLoop = loop->getNextNode();
  int64_t groups = 0;
  for (auto [init, carried, yielded, result] :
       llvm::zip_equal(loop.getInitArgsMutable(), loop.getRegionIterArgs(),
                       *loop.getYieldedValuesMutable(), loop.getResults())) {
    auto finish = yielded.get().getDefiningOp<WgmmaFinishOp>();
    auto start = carried.hasOneUse()
                     ? dyn_cast<WgmmaStartOp>(*carried.user_begin())
                     : nullptr;
    if (!start || !finish)
      continue;
    ++groups;
    Value argument = carried, sum = result;
    argument.setType(start.getType());
    sum.setType(start.getType());
    start.replaceAllUsesWith(argument);
    start->moveBefore(loop);
    start.getAccumulatorMutable().assign(init.get());
    init.set(start);
    yielded.set(finish.getAccumulator());
    finish->moveBefore(afterLoop);
    sum.replaceAllUsesWith(finish);
    finish.getAccumulatorMutable().assign(sum);
  }

  auto releaseBefore = [&](Value step) {
    auto branch = scf::IfOp::create(builder, followsStep(builder, loop, step));
    builder.setInsertionPointToStart(branch.thenBlock());
    ReleaseOp::create(builder, ringLoop.ring, builder.sub(step, 1));
  };
  builder.setInsertionPoint(ringLoop.release);
  WgmmaWaitOp::create(builder, groups);
  releaseBefore(loop.getInductionVar());
  builder.setInsertionPoint(afterLoop);
  releaseBefore(loop.getUpperBound());
  ringLoop.release.erase();
}

namespace {
struct Reorder : warp::impl::ReorderPassBase<Reorder> {
  void runOnOperation() override {
    SmallVector<RingLoop> ringLoops;
    getOperation().walk([&](scf::ForOp loop) {
      if (std::optional<RingLoop> ringLoop = RingLoop::match(loop);
          ringLoop && scheduleOf(loop).getReorder() == true)
        ringLoops.push_back(*ringLoop);
    });
    for (RingLoop ringLoop : ringLoops) {
      if (ringLoop.loop.getOps<WgmmaOp>().empty())
        overlapReads(ringLoop);
      else if (!isFilledByTma(ringLoop.ring))
        overlapFill(ringLoop);
      else if (ringLoop.ring.getType().getStages() > 1)
        overlapSteps(ringLoop);
    }
  }
};
} // namespace
