//===- WarpOps.cpp - Verifiers of the warp dialect ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warp/Warp.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

#define GET_OP_CLASSES
#include "Warp/WarpOps.cpp.inc"

int64_t warp::sharedBytesOf(Operation *op) {
  if (auto ring = dyn_cast<RingOp>(op))
    return ring.getType().getStages() * ring.getType().getStageBytes();
  if (auto mbarriers = dyn_cast<MbarriersOp>(op))
    return mbarriers.getType().getStages() * 8;
  return 0;
}

std::optional<int64_t> warp::sharedOffsetOf(Operation *op) {
  if (auto ring = dyn_cast<RingOp>(op))
    return ring.getOffset();
  if (auto mbarriers = dyn_cast<MbarriersOp>(op))
    return mbarriers.getOffset();
  return std::nullopt;
}

unsigned warp::bufferNumberOf(Value tensor) {
  SmallVector<Operation *> buffers, temporaries;
  for (Operation &op : *tensor.getParentBlock())
    if (auto declaration = dyn_cast<ein::TensorOp>(op);
        declaration || isa<ein::ScalarOp>(op))
      (declaration && declaration.getTemporary() ? temporaries : buffers)
          .push_back(&op);
  buffers.append(temporaries);
  return llvm::find(buffers, tensor.getDefiningOp()) - buffers.begin();
}

bool warp::suitsTma(const tile::Access &access, BufferType buffer) {
  const Layout &layout = buffer.getLayout();
  if (layout.rank() != 2)
    return false;
  unsigned rows = layout.rowAxis();
  int64_t rowLength = powerOfTwoIn(layout.shape[rows]);
  int64_t rowBytes = rowLength * buffer.getElementBytes();
  bool isDenseBox = layout == paddedLayout(layout.shape, rows, 0) &&
                    rowLength <= 256 && rowBytes % 16 == 0 &&
                    rowBytes * powerOfTwoIn(layout.shape[1 - rows]) % 128 == 0;
  return (buffer.getSwizzleBytes() || isDenseBox) &&
         access.contiguousAxis() == rows &&
         llvm::is_contained(access.axes, 1 - rows) && access.axes.size() <= 5 &&
         access.tensor.getType().getAlign() >= 16 &&
         llvm::all_of(access.origin.getTypes(),
                      [](Type type) { return type.isInteger(32); });
}

LogicalResult SlotOp::inferReturnTypes(MLIRContext *, std::optional<Location>,
                                       Adaptor adaptor,
                                       SmallVectorImpl<Type> &types) {
  auto ring = dyn_cast<RingType>(adaptor.getRing().getType());
  if (!ring)
    return failure();
  llvm::append_range(types, ring.getBuffers());
  return success();
}

/// Checks that \p tile, placed at \p origin, is an aligned part of \p buffer.
static LogicalResult verifyPart(Operation *op, Value tile, BufferType buffer,
                                ArrayRef<int64_t> origin, int64_t width,
                                std::optional<int64_t> clusterAxis = {}) {
  RankedTensorType part = tile::typeOf(tile), whole = buffer.getTile();
  if (!tile::hasLayout(tile) ||
      part.getElementType() != whole.getElementType() ||
      part.getRank() != whole.getRank() ||
      int64_t(origin.size()) != whole.getRank())
    return op->emitOpError(
        "needs a tile with a layout, of the buffer's type and rank");
  for (auto [axis, start, extent, limit] :
       llvm::enumerate(origin, part.getShape(), whole.getShape()))
    if (int64_t(axis) == clusterAxis
            ? start != 0 || limit != 1
            : start < 0 || start % extent || limit % extent || start >= limit)
      return op->emitOpError("needs an aligned part of the buffer");
  if (!llvm::isPowerOf2_64(width))
    return op->emitOpError("needs a width that is a power of two");
  if (tile::layoutOf(part).isOpaque() && buffer.getSwizzleBytes())
    return op->emitOpError(
        "cannot move WMMA fragments through a swizzled buffer");
  return success();
}

LogicalResult WriteOp::verify() {
  if (getValue().getType().getShape() !=
      getBuffer().getType().getTile().getShape())
    return emitOpError("must fill the whole buffer");
  return verifyPart(*this, getValue(), getBuffer().getType(),
                    Coord(getValue().getType().getRank(), 0), getWidth());
}

LogicalResult ReadOp::verify() {
  if (tile::hasLayout(getResult()) && tile::layoutOf(getResult()).isOpaque() &&
      !getMultiplicand())
    return emitOpError("needs to know what its WMMA fragments are for");
  return verifyPart(*this, getResult(), getBuffer().getType(), getOrigin(),
                    getWidth(), getCluster());
}

LogicalResult CopyAsyncOp::verify() {
  BufferType buffer = getBuffer().getType();
  tile::Access access(*this);
  if (failed(access.verify(*this, buffer.getTile())))
    return failure();
  const Layout &spread = getSpread().getLayout();
  if (spread.isShared() || spread.shape != buffer.getLayout().shape)
    return emitOpError("needs a register layout of the buffer's shape");
  unsigned axis = access.contiguousAxis().value_or(0);
  if (access.width * buffer.getElementBytes() < 4 ||
      access.width > spread.contiguity(axis) ||
      access.width > buffer.getLayout().contiguity(axis))
    return emitOpError(
        "needs runs of at least 4 bytes that are contiguous on both sides");
  return success();
}

LogicalResult CopyTmaOp::verify() {
  tile::Access access(*this);
  if (failed(access.verify(*this, getBuffer().getType().getTile())))
    return failure();
  if (!suitsTma(access, getBuffer().getType()))
    return emitOpError("needs an aligned tensor, and a dense or swizzled "
                       "buffer whose rows run the same way");
  return success();
}

LogicalResult WgmmaOp::verify() {
  BufferType lhs = getLhs().getType(), rhs = getRhs().getType();
  ArrayRef<int64_t> a = lhs.getTile().getShape(), b = rhs.getTile().getShape();
  if (a[1] != b[0] ||
      getType().getTile().getShape() != ArrayRef<int64_t>{a[0], b[1]})
    return emitOpError(
        "needs operands of M x K and K x N for a result of M x N");
  if (!lhs.getSwizzleBytes() || !rhs.getSwizzleBytes())
    return emitOpError("needs swizzled operands");
  if (lhs.getElementBytes() != 2 &&
      (lhs.getLayout().rowAxis() != 1 || rhs.getLayout().rowAxis() != 0))
    return emitOpError("transposes only 16-bit operands");
  return success();
}

LogicalResult RolesOp::verifyRegions() {
  return failure(
      getProducer()
          .walk([](Operation *op) -> WalkResult {
            if (!llvm::any_of(op->getResults(), tile::isTile) &&
                !isa<BarrierOp>(op))
              return success();
            return op->emitOpError(
                "needs the launch's warps, but the producer is one thread");
          })
          .wasInterrupted());
}
