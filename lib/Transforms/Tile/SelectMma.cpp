//===- SelectMma.cpp - Select matrix instructions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Webs.h"
#include "heddle/Schedule/Architecture.h"
#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;
using ein::Mma;

namespace heddle::tile {
#define GEN_PASS_DEF_SELECTMMAPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

static Layout accumulatorLayout(Mma instruction, ArrayRef<int64_t> shape,
                                Pair warps) {
  if (instruction == Mma::Wmma)
    return wmmaAccumulatorLayout(shape, warps);
  return instruction == Mma::Sync ? mmaSyncAccumulatorLayout(shape, warps)
                                  : wgmmaAccumulatorLayout(shape, warps);
}

static Layout operandLayout(MmaOp mma, Side side) {
  const Layout &accumulator = layoutOf(mma.getAccumulator());
  int64_t depth = typeOf(mma.getLhs()).getDimSize(1);
  Multiplicand multiplicand = mma.getMultiplicand();
  // The operands of wgmma never reach registers, so their layout is nominal.
  if (mma.getInstruction() != Mma::Wmma)
    return mmaOperandLayout(accumulator, side, depth,
                            4 / bytesOf(multiplicand));
  // An f16 fragment holds every element twice.
  int64_t fragmentDepth = shapeOf(Mma::Wmma, multiplicand).depth;
  int64_t perThread = 16 * fragmentDepth / warpSize *
                      (multiplicand == Multiplicand::F16 ? 2 : 1);
  return wmmaOperandLayout(accumulator, side, depth, fragmentDepth, perThread);
}

/// Sends the finished sum through shared memory, where WMMA can put it in
/// order.
static void shareResult(MmaOp mma) {
  Value sum = mma.getResult();
  while (sum.hasOneUse() && isa<scf::YieldOp>(*sum.user_begin()))
    sum = sum.user_begin()->getParentOp()->getResult(
        sum.use_begin()->getOperandNumber());
  OpBuilder builder(mma.getContext());
  builder.setInsertionPointAfterValue(sum);
  auto staging = builder.getAttr<ein::StagingAttr>("", ein::Arrangement::Pad,
                                                   fragmentPadding, false);
  auto share = ShareOp::create(builder, mma.getLoc(), sum.getType(), sum,
                               staging, /*rows=*/1, /*cluster=*/nullptr);
  sum.replaceAllUsesExcept(share, share);
}

static FailureOr<MmaOp> replaceDot(DotOp dot, Mma instruction) {
  if (!dot.getMultiplicand())
    return dot.emitOpError("is not a sum of products that tensor cores can do");
  OpBuilder builder(dot);
  auto mma = MmaOp::create(builder, dot.getLoc(), instruction,
                           *dot.getMultiplicand(), dot.getLhs().front(),
                           dot.getRhs().front(), dot.getAccumulator(), nullptr);
  dot.replaceAllUsesWith(mma.getResult());
  dot.erase();
  if (instruction == Mma::Sync)
    return mma;

  SmallVector<int64_t, 2> rows;
  for (Side side : {Lhs, Rhs}) {
    auto share = mma->getOperand(side).getDefiningOp<ShareOp>();
    if (!share)
      return mma.emitOpError("needs both operands in shared memory");
    // wgmma transposes only 16-bit operands; others must be transposed for it.
    if (instruction == Mma::Wgmma && bytesOf(mma.getMultiplicand()) != 2)
      share.setRows(reductionAxisOf(side));
    rows.push_back(share.getRows());
  }
  if (instruction == Mma::Wmma) {
    mma.setRows(rows);
    shareResult(mma);
  }
  return mma;
}

static LogicalResult selectMma(LaunchOp launch) {
  ein::ScheduleAttr schedule = launch.getSchedule();
  Mma instruction = schedule.getMma().value_or(Mma::None);
  if (instruction == Mma::None)
    return success();
  if (schedule.getWarps().size() != 2)
    return launch.emitOpError("needs a schedule with `warps` for both axes");
  if (launch
          .walk([&](DotOp dot) -> WalkResult {
            return LogicalResult(replaceDot(dot, instruction));
          })
          .wasInterrupted())
    return failure();
  launch.walk([&](MmaOp mma) {
    ArrayRef<int64_t> shape = typeOf(mma.getResult()).getShape();
    assignLayout(
        mma.getResult(),
        accumulatorLayout(instruction, shape, pairOf(schedule.getWarps())));
    for (Side side : {Lhs, Rhs})
      assignLayout(mma->getOperand(side), operandLayout(mma, side));
  });
  return success();
}

namespace {
struct SelectMma : tile::impl::SelectMmaPassBase<SelectMma> {
  void runOnOperation() override {
    for (auto launch : getOperation().getOps<LaunchOp>())
      if (failed(selectMma(launch)))
        return signalPassFailure();
  }
};
} // namespace
