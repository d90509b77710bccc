//===- BlockRegisters.cpp - Register blocking -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Webs.h"
#include "heddle/Transforms/Tile/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

namespace heddle::tile {
#define GEN_PASS_DEF_BLOCKREGISTERSPASS
#include "heddle/Transforms/Tile/Passes.h.inc"
} // namespace heddle::tile

/// The run of its own rows or columns that a thread can read of \p operand at
/// once. Where that is 1, adjacent lanes take adjacent rows, which spares
/// banks.
static int64_t runOf(Value operand, Side side, int64_t vector) {
  std::optional<unsigned> contiguous;
  if (auto share = operand.getDefiningOp<ShareOp>())
    contiguous = share.getRows();
  else if (auto load = operand.getDefiningOp<LoadOp>())
    contiguous = Access(load).contiguousAxis();
  if (contiguous != unsigned(side))
    return 1;
  return std::min<int64_t>(llvm::bit_floor(uint64_t(vector)),
                           maxAccessBytes / bytesOf(operand.getType()));
}

static LogicalResult blockRegisters(DotOp dot, ein::ScheduleAttr schedule) {
  if (schedule.getWarps().size() != 2 || schedule.getRegisters().size() != 2)
    return dot.emitOpError(
        "needs a schedule with `warps` and `registers` for both axes");
  // Dots that share an operand must share a layout, so the first one decides.
  Value accumulator = dot.getAccumulator();
  if (!hasLayout(accumulator)) {
    ArrayRef<int64_t> shape = typeOf(accumulator).getShape();
    Pair warps = pairOf(schedule.getWarps()),
         registers = pairOf(schedule.getRegisters()), lanes, runs;
    for (Side side : {Lhs, Rhs}) {
      lanes[side] = shape[side] / (warps[side] * registers[side]);
      runs[side] = runOf((side == Lhs ? dot.getLhs() : dot.getRhs()).front(),
                         side, schedule.getVector().value_or(1));
    }
    Layout layout = registerBlockLayout(shape, warps, lanes, runs);
    dot->getParentOfType<LaunchOp>().walk(
        [&](DotOp other) { assignLayout(other.getAccumulator(), layout); });
  }
  for (OpOperand &operand : dot->getOpOperands().drop_back()) {
    Side side = sideOf(operand);
    int64_t depth = typeOf(operand.get()).getDimSize(reductionAxisOf(side));
    assignLayout(operand.get(),
                 blockOperandLayout(layoutOf(accumulator), side, depth));
  }
  return success();
}

namespace {
struct BlockRegisters : tile::impl::BlockRegistersPassBase<BlockRegisters> {
  void runOnOperation() override {
    getOperation().walk([&](DotOp dot) {
      ein::ScheduleAttr schedule =
          dot->getParentOfType<LaunchOp>().getSchedule();
      if (schedule.getMma() == ein::Mma::None &&
          failed(blockRegisters(dot, schedule)))
        signalPassFailure();
    });
  }
};
} // namespace
