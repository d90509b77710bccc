//===- WarpDialect.cpp - The warp dialect's types -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warp/Warp.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

#include "Warp/WarpDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Warp/WarpTypes.cpp.inc"

namespace {
struct TypeAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    if (!isa<BufferType, RingType>(type))
      return AliasResult::NoAlias;
    os << (isa<RingType>(type) ? "ring" : "buffer");
    return AliasResult::FinalAlias;
  }
};
} // namespace

void WarpDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Warp/WarpTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Warp/WarpOps.cpp.inc"
      >();
  addInterfaces<TypeAliases>();
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 RankedTensorType tile) {
  auto layout = dyn_cast_if_present<tile::LayoutAttr>(tile.getEncoding());
  if (!layout || !layout.getLayout().isShared() || tile.getRank() == 0 ||
      ArrayRef(layout.getLayout().shape) != tile.getShape())
    return emitError() << "a buffer needs a tile with axes and a shared layout";
  return success();
}

int64_t BufferType::getSwizzleBytes() const {
  return swizzleBytesOf(getLayout(), getElementBytes());
}

int64_t BufferType::getBytes() const {
  return getLayout().pad(getLayout().count(Layout::Offset)) * getElementBytes();
}

// The hardware swizzles addresses, not offsets, so a buffer must start where
// the pattern does. TMA needs 128 bytes in any case.
int64_t BufferType::getAlignment() const {
  return std::max<int64_t>(128, 8 * getSwizzleBytes());
}

LogicalResult RingType::verify(function_ref<InFlightDiagnostic()> emitError,
                               int64_t stages, ArrayRef<BufferType> buffers) {
  if (stages < 1)
    return emitError() << "a ring needs at least one stage";
  return success();
}

int64_t RingType::getBufferOffset(unsigned number) const {
  if (number == 0)
    return 0;
  return llvm::alignToPowerOf2(getBufferOffset(number - 1) +
                                   getBuffers()[number - 1].getBytes(),
                               getBuffers()[number].getAlignment());
}

int64_t RingType::getStageBytes() const {
  return llvm::alignToPowerOf2(getBufferOffset(getBuffers().size() - 1) +
                                   getBuffers().back().getBytes(),
                               getAlignment());
}

int64_t RingType::getAlignment() const {
  int64_t alignment = 1;
  for (BufferType buffer : getBuffers())
    alignment = std::max(alignment, buffer.getAlignment());
  return alignment;
}
