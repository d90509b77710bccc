//===- SelectCopies.cpp - Select cp.async and TMA -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"
#include "heddle/Analysis/Integers.h"
#include "heddle/Transforms/Warp/Passes.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

namespace heddle::warp {
#define GEN_PASS_DEF_SELECTCOPIESPASS
#include "heddle/Transforms/Warp/Passes.h.inc"
} // namespace heddle::warp

/// The load that \p write only passes on, with its rows the same way; or null.
/// Hardware copies have no shift.
static tile::LoadOp copiedBy(WriteOp write) {
  auto load = write.getValue().getDefiningOp<tile::LoadOp>();
  if (!load || load.getShift() ||
      tile::Access(load).contiguousAxis() !=
          write.getBuffer().getType().getLayout().rowAxis())
    return nullptr;
  return load;
}

static bool canUseTma(WriteOp write, IntegerAnalysis &integers) {
  tile::LoadOp load = copiedBy(write);
  BufferType buffer = write.getBuffer().getType();
  return load && suitsTma(tile::Access(load), buffer) &&
         integers.isMultipleOf(
             load.getOrigin()[*load.getTensor().getType().getUnit()],
             maxAccessBytes / buffer.getElementBytes());
}

static void useTma(WriteOp write) {
  tile::LoadOp load = copiedBy(write);
  OpBuilder builder(write);
  CopyTmaOp::create(builder, load.getLoc(), write.getBuffer(), load.getTensor(),
                    load.getOrigin(), Value(), Value(), load.getAxes(),
                    load.getMasked());
  write.erase();
}

static bool tryAsyncCopy(WriteOp write, tile::LoadOp load) {
  BufferType buffer = write.getBuffer().getType();
  unsigned axis = buffer.getLayout().rowAxis();
  int64_t width = std::min<int64_t>({int64_t(load.getWidth()),
                                     tile::layoutOf(load).contiguity(axis),
                                     buffer.getLayout().contiguity(axis)});
  if (width * buffer.getElementBytes() < 4)
    return false;
  OpBuilder builder(write);
  CopyAsyncOp::create(builder, load.getLoc(), write.getBuffer(),
                      load.getTensor(), load.getOrigin(), load.getAxes(),
                      load.getMasked(), width,
                      cast<tile::LayoutAttr>(tile::typeOf(load).getEncoding()));
  write.erase();
  return true;
}

static void selectCopies(RingOp ring, IntegerAnalysis &integers) {
  ein::Copy copy = scheduleOf(ring).getCopy().value_or(ein::Copy::Registers);
  if (copy == ein::Copy::Registers)
    return;
  SmallVector<WriteOp> writes = usersOf<WriteOp>(ring);
  if (copy == ein::Copy::Tma && llvm::all_of(writes, [&](WriteOp write) {
        return canUseTma(write, integers);
      })) {
    llvm::for_each(writes, useTma);
    return;
  }
  for (WriteOp write : writes) {
    auto load = write.getValue().getDefiningOp<tile::LoadOp>();
    if (!load)
      continue;
    bool blocksTma = copy == ein::Copy::Tma && !canUseTma(write, integers);
    bool isCopy = copiedBy(write),
         isAsync = isCopy && tryAsyncCopy(write, load);
    if (blocksTma || (isCopy && !isAsync))
      emitRemark(load.getLoc())
          << "'" << ein::declarationOf(load.getTensor()).getName()
          << "' is copied " << (isAsync ? "by cp.async" : "through registers")
          << ", as its rows are not known to be contiguous and 16-byte aligned";
  }
}

namespace {
struct SelectCopies : warp::impl::SelectCopiesPassBase<SelectCopies> {
  void runOnOperation() override {
    IntegerAnalysis integers;
    SmallVector<RingOp> rings;
    getOperation().walk([&](RingOp ring) { rings.push_back(ring); });
    for (RingOp ring : rings)
      selectCopies(ring, integers);
    eraseDeadOps(getOperation());
  }
};
} // namespace
