//===- Warp.h - The warp dialect ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_WARP_WARP_H
#define HEDDLE_DIALECTS_WARP_WARP_H

#include "Tile/Tile.h"

#include "Warp/WarpDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Warp/WarpTypes.h.inc"
#define GET_OP_CLASSES
#include "Warp/WarpOps.h.inc"

namespace heddle::warp {

/// Whether the tensor memory accelerator can fill \p buffer from \p access,
/// given a start that is 16-byte aligned.
bool suitsTma(const tile::Access &access, BufferType buffer);

/// The bytes that \p op, a ring or mbarriers, takes in shared memory; else 0.
int64_t sharedBytesOf(mlir::Operation *op);

/// Where it starts, once that is allocated.
std::optional<int64_t> sharedOffsetOf(mlir::Operation *op);

/// The number of \p tensor among a plan's buffers: the parameters in order, and
/// then the temporaries.
unsigned bufferNumberOf(mlir::Value tensor);

} // namespace heddle::warp

#endif // HEDDLE_DIALECTS_WARP_WARP_H
