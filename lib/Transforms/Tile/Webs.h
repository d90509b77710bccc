//===- Webs.h - Tiles that must share a layout ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_TILE_WEBS_H
#define HEDDLE_LIB_TRANSFORMS_TILE_WEBS_H

#include "Tile/Tile.h"

#include "llvm/ADT/SetVector.h"

namespace heddle::tile {

/// The tiles that maps, loops and accumulation tie to \p seed. A load can give
/// any layout, so one choice for each web needs no conversions.
llvm::SetVector<mlir::Value> webOf(mlir::Value seed);

/// Gives \p layout to the whole web of \p seed.
void assignLayout(mlir::Value seed, const Layout &layout);

/// The two numbers that a contraction's schedule has in \p extents.
inline Pair pairOf(llvm::ArrayRef<ein::ExtentAttr> extents) {
  return {extents.front().getValue(), extents.back().getValue()};
}

} // namespace heddle::tile

#endif // HEDDLE_LIB_TRANSFORMS_TILE_WEBS_H
