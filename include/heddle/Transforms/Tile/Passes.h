//===- Passes.h - Passes on the tile dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_TILE_PASSES_H
#define HEDDLE_TRANSFORMS_TILE_PASSES_H

#include "Tile/Tile.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

namespace heddle::tile {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Transforms/Tile/Passes.h.inc"

} // namespace heddle::tile

#endif // HEDDLE_TRANSFORMS_TILE_PASSES_H
