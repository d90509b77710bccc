//===- Widths.h - How much one access can move ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_TILE_WIDTHS_H
#define HEDDLE_LIB_TRANSFORMS_TILE_WIDTHS_H

#include "Tile/Tile.h"
#include "heddle/Analysis/Integers.h"

namespace heddle::tile {

/// Gives each access in \p launch the longest run that is aligned, wholly
/// inside or outside its tensor, and within the schedule's `vector`.
void chooseWidths(LaunchOp launch);

} // namespace heddle::tile

#endif // HEDDLE_LIB_TRANSFORMS_TILE_WIDTHS_H
