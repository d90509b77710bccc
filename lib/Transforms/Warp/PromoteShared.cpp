//===- PromoteShared.cpp - Shared-memory promotion ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Schedule/Architecture.h"
#include "heddle/Transforms/Warp/Passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;
using tile::ShareOp;

namespace heddle::warp {
#define GEN_PASS_DEF_PROMOTESHAREDPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

static BufferType bufferFor(ShareOp share) {
  RankedTensorType tile = tile::typeOf(share.getSource());
  ein::StagingAttr staging = share.getStaging();
  Layout layout = staging.getArrangement() == ein::Arrangement::Swizzle
                      ? swizzledLayout(tile.getShape(), share.getRows(),
                                       tile::bytesOf(tile))
                      : paddedLayout(tile.getShape(), share.getRows(),
                                     staging.getPadding());
  return BufferType::get(share.getContext(),
                         tile::tileType(tile.getElementType(), layout));
}

namespace {
/// Passes some tiles through one position of a new ring.
class Promotion {
public:
  /// The ring is declared before \p owner, and filled before \p firstUse.
  Promotion(ArrayRef<ShareOp> shares, Operation *owner, Operation *firstUse,
            Value position)
      : builder(owner), shares(shares), position(position),
        vector(llvm::bit_floor(
            uint64_t(scheduleOf(owner).getVector().value_or(1)))) {
    ring = RingOp::create(
        builder,
        builder.getType<RingType>(1, llvm::map_to_vector(shares, bufferFor)),
        nullptr);
    builder.setInsertionPoint(firstUse);
    AcquireOp::create(builder, ring, position);
    auto slot = SlotOp::create(builder, ring, position);
    for (auto [share, buffer] :
         llvm::zip_equal(this->shares, slot.getBuffers())) {
      WriteOp::create(builder, share.getLoc(), share.getSource(), buffer,
                      widthFor(share));
      buffers[share] = buffer;
    }
    PublishOp::create(builder, ring, position);
    WaitOp::create(builder, ring, position);
  }

  /// Gives the users of \p share the tile that was written for \p written.
  void readWhole(ShareOp written, ShareOp share) {
    share.replaceAllUsesWith(
        ReadOp::create(builder, share.getLoc(), share.getType(),
                       buffers[written], Coord(share.getType().getRank(), 0),
                       widthFor(share), nullptr, /*rhs=*/false,
                       share.getClusterAttr())
            .getResult());
  }

  /// The same, in the place of \p share. The ring then lasts to the block's
  /// end.
  void readAgain(ShareOp written, ShareOp share) {
    builder.setInsertionPoint(share);
    readWhole(written, share);
    shares.push_back(share);
    Block *block = share->getBlock();
    builder.setInsertionPoint(block, block->mightHaveTerminator()
                                         ? std::prev(block->end())
                                         : block->end());
  }

  void feed(ArrayRef<Operation *> contractions);

  /// A small ring that is filled once keeps its memory, and so needs no barrier
  /// for others to reuse it.
  void keepIfSmall() {
    constexpr int64_t smallBytes = 4096;
    Operation *op = ring.getDefiningOp();
    if (isa<tile::LaunchOp>(op->getParentOp()) &&
        sharedBytesOf(op) <= smallBytes)
      builder.setInsertionPointToEnd(op->getBlock());
  }

  void finish() {
    ReleaseOp::create(builder, ring, position);
    for (ShareOp share : shares)
      share.erase();
  }

private:
  int64_t widthFor(Value tile) {
    return std::min(vector, maxAccessBytes / tile::bytesOf(tile.getType()));
  }
  int64_t sliceDepth(ArrayRef<Operation *> contractions);
  Value readSlice(OpOperand &operand, int64_t start, int64_t depth);
  void feedWgmma(ArrayRef<Operation *> contractions);

  Arithmetic builder;
  SmallVector<ShareOp> shares;
  Value ring, position;
  int64_t vector;
  DenseMap<Value, Value> buffers;
};
} // namespace

/// The positions of k that one round of reads should cover.
int64_t Promotion::sliceDepth(ArrayRef<Operation *> contractions) {
  int64_t whole =
              tile::typeOf(contractions.front()->getOperand(0)).getDimSize(1),
          depth = 1;
  for (Operation *contraction : contractions)
    for (OpOperand &operand : contraction->getOpOperands().drop_back()) {
      Value buffer = buffers.lookup(operand.get());
      if (!buffer)
        return whole;
      const Layout &layout = cast<BufferType>(buffer.getType()).getLayout();
      depth = std::max(
          depth,
          std::min(widthFor(operand.get()),
                   layout.contiguity(reductionAxisOf(tile::sideOf(operand)))));
    }
  if (auto mma = dyn_cast<tile::MmaOp>(contractions.front()))
    return shapeOf(mma.getInstruction(), mma.getMultiplicand()).depth;
  return depth;
}

Value Promotion::readSlice(OpOperand &operand, int64_t start, int64_t depth) {
  Value whole = operand.get();
  Side side = tile::sideOf(operand);
  const Layout &layout = tile::layoutOf(whole);
  unsigned k = reductionAxisOf(side);
  auto type = tile::tileType(
      tile::typeOf(whole).getElementType(),
      depth == layout.shape[k] ? layout : layout.truncate(k, depth));
  auto mma = dyn_cast<tile::MmaOp>(operand.getOwner());
  return ReadOp::create(builder, whole.getLoc(), type, buffers[whole],
                        layout.along(k, start), widthFor(whole),
                        mma ? mma.getMultiplicandAttr() : nullptr,
                        mma && side == Rhs, /*cluster=*/nullptr);
}

void Promotion::feedWgmma(ArrayRef<Operation *> contractions) {
  SmallVector<Value> pending;
  for (auto mma : llvm::map_range(contractions, llvm::CastTo<tile::MmaOp>))
    pending.push_back(
        WgmmaOp::create(builder, mma.getLoc(), mma.getMultiplicand(),
                        buffers[mma.getLhs()], buffers[mma.getRhs()],
                        WgmmaStartOp::create(builder, mma.getAccumulator())));
  for (auto [mma, sum] : llvm::zip_equal(contractions, pending))
    mma->replaceAllUsesWith(
        WgmmaFinishOp::create(builder, mma->getResult(0).getType(), sum));
}

void Promotion::feed(ArrayRef<Operation *> contractions) {
  builder.setInsertionPointAfter(contractions.back());
  auto mma = dyn_cast<tile::MmaOp>(contractions.front());
  if (mma && mma.getInstruction() == ein::Mma::Wgmma) {
    feedWgmma(contractions);
  } else {
    int64_t whole =
        tile::typeOf(contractions.front()->getOperand(0)).getDimSize(1);
    int64_t depth = sliceDepth(contractions);
    auto sums = llvm::map_to_vector(contractions, [](Operation *op) {
      return tile::accumulatorOf(op).get();
    });
    for (int64_t start = 0; start < whole; start += depth) {
      IRMapping slices;
      for (Operation *contraction : contractions)
        for (OpOperand &operand : contraction->getOpOperands().drop_back())
          if (buffers.contains(operand.get()) &&
              !slices.contains(operand.get()))
            slices.map(operand.get(), readSlice(operand, start, depth));
      for (auto [contraction, sum] : llvm::zip_equal(contractions, sums)) {
        slices.map(tile::accumulatorOf(contraction).get(), sum);
        sum = builder.clone(*contraction, slices)->getResult(0);
      }
    }
    for (auto [contraction, sum] : llvm::zip_equal(contractions, sums))
      contraction->getResult(0).replaceAllUsesWith(sum);
  }
  for (Operation *contraction : contractions)
    contraction->erase();
}

static bool isOperand(ShareOp share) {
  return llvm::all_of(share->getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    return tile::isContraction(user) && user->getBlock() == share->getBlock() &&
           &use != &tile::accumulatorOf(user);
  });
}

static void promoteOperands(scf::ForOp loop) {
  auto shares = llvm::filter_to_vector(loop.getOps<ShareOp>(), isOperand);
  auto contractions = llvm::filter_to_vector(
      llvm::make_pointer_range(*loop.getBody()), tile::isContraction);
  if (shares.empty() || contractions.empty())
    return;
  Promotion promotion(shares, loop, contractions.front(),
                      loop.getInductionVar());
  promotion.feed(contractions);
  promotion.finish();
}

/// The states of one reduction go together, and so share their barriers. A tile
/// that is shared again and again is written once.
static void promoteOthers(Block *block) {
  SmallVector<SmallVector<ShareOp>> groups;
  DenseMap<Value, ShareOp> firsts;
  DenseMap<Operation *, SmallVector<ShareOp>> repeats;
  for (auto share : block->getOps<ShareOp>()) {
    ShareOp first = firsts.try_emplace(share.getSource(), share).first->second;
    if (first != share && bufferFor(first) == bufferFor(share) &&
        !share.getCluster()) {
      repeats[first].push_back(share);
      continue;
    }
    if (groups.empty() || groups.back().back() != share->getPrevNode() ||
        groups.back().back().getCluster() != share.getCluster() ||
        share.getSource().getDefiningOp<ShareOp>())
      groups.emplace_back();
    groups.back().push_back(share);
  }
  for (ArrayRef<ShareOp> shares : groups) {
    Promotion promotion(shares, shares.front(), shares.front(),
                        Arithmetic(shares.front()).i32(0));
    for (ShareOp share : shares)
      promotion.readWhole(share, share);
    for (ShareOp share : shares)
      for (ShareOp again : repeats.lookup(share))
        promotion.readAgain(share, again);
    promotion.keepIfSmall();
    promotion.finish();
  }
}

namespace {
struct PromoteShared : warp::impl::PromoteSharedPassBase<PromoteShared> {
  void runOnOperation() override {
    WalkResult result = getOperation().walk([](Operation *op) -> WalkResult {
      if (isa<ShareOp>(op) && (!tile::hasLayout(op->getOperand(0)) ||
                               !tile::hasLayout(op->getResult(0))))
        return op->emitOpError(
            "needs layouts; run the passes of the tile level first");
      auto mma = dyn_cast<tile::MmaOp>(op);
      if (mma && mma.getInstruction() == ein::Mma::Wgmma &&
          !(mma.getLhs().getDefiningOp<ShareOp>() &&
            mma.getRhs().getDefiningOp<ShareOp>()))
        return op->emitOpError("needs both operands of wgmma in shared memory");
      return success();
    });
    if (result.wasInterrupted())
      return signalPassFailure();

    getOperation().walk(promoteOperands);
    getOperation()->walk(promoteOthers);
  }
};
} // namespace
