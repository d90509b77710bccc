//===- Layout.h - Where a tile's elements live ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One algebra describes tiles in registers and in shared memory. A layout maps
// a hardware position, which is (register, lane, warp) or an offset, to a
// coordinate in the tile. The map is linear over GF(2): each bit of the
// position has a basis coordinate, and the bases of the set bits are combined
// by exclusive or.
//
// The 16x8 accumulator of `mma.sync` is
//
//   register = [[0, 1], [8, 0]]
//   lane     = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]
//
// so register 3 of lane 5 holds [0,1] ^ [8,0] ^ [0,2] ^ [1,0] = [9, 3]. A zero
// basis is a broadcast, and an offset basis with two bits set is a swizzle.
//
// Two things lie outside GF(2). The bases cover the largest power of two that
// divides each extent, and that block repeats over the rest (192 is 3 x 64),
// outermost among the registers or offsets. And shared memory may have padding
// after every so many elements.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LAYOUT_LAYOUT_H
#define HEDDLE_LAYOUT_LAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>
#include <string>

namespace heddle {

/// A position in a tile, or a tile's shape.
using Coord = llvm::SmallVector<int64_t, 2>;

constexpr int64_t warpSize = 32;
constexpr unsigned laneBits = 5;
/// The widest access that one thread can make.
constexpr int64_t maxAccessBytes = 16;

/// The largest power of two that divides the positive \p value.
constexpr int64_t powerOfTwoIn(int64_t value) { return value & -value; }

struct Layout {
  enum Input : uint8_t { Register, Lane, Warp, Offset };
  using Bases = llvm::SmallVector<Coord, 0>;

  Coord shape;
  std::array<Bases, 4> bases;
  /// `padding` unused elements follow every `padInterval`, a power of two.
  int64_t padInterval = 1;
  int64_t padding = 0;

  bool operator==(const Layout &) const = default;

  unsigned rank() const { return shape.size(); }
  bool isShared() const { return bases[Lane].empty(); }
  /// Whether the layout tells only which fragments a warp holds, and not the
  /// order of the elements in them, as with WMMA.
  bool isOpaque() const;
  /// Why the fields do not make a layout, if they do not.
  std::optional<std::string> findDefect() const;

  /// The coordinate that is \p step along \p axis and 0 elsewhere.
  Coord along(unsigned axis, int64_t step) const;

  /// The number of registers a thread, lanes, warps, or unpadded offsets.
  int64_t count(Input input) const;
  /// The coordinate of position \p index, with the other inputs at 0.
  Coord apply(Input input, int64_t index) const;
  /// The inverse of `apply`; the first position if several hold \p coord.
  int64_t indexOf(Input input, llvm::ArrayRef<int64_t> coord) const;

  /// The lanes' bases and then the warps': one for each bit of a thread's
  /// number.
  Bases threadBases() const;
  /// The bits of a thread's number that only select a copy of the same data.
  int64_t broadcastThreadBits() const;

  /// Where an unpadded offset lies once padding is added.
  int64_t pad(int64_t offset) const {
    return offset + offset / padInterval * padding;
  }
  /// The distance in elements from a shared tile's start to \p coord.
  int64_t addressOf(llvm::ArrayRef<int64_t> coord) const {
    return pad(indexOf(Offset, coord));
  }

  /// The length of the aligned runs along \p axis that one thread holds, or
  /// that are adjacent and aligned in shared memory.
  int64_t contiguity(unsigned axis) const;
  /// The axis along which a shared tile's rows run.
  unsigned rowAxis() const;

  /// The layout of the first \p extent positions along \p axis, which must
  /// vary only by register beyond that.
  Layout truncate(unsigned axis, int64_t extent) const;

  /// The threads that hold different positions along \p axis.
  int64_t threadsAlong(unsigned axis) const;
  /// Whether warps hold different positions along \p axis.
  bool crossesWarps(unsigned axis) const;
  /// What is left when the positions along \p axis that differ only in the
  /// inputs up to \p last become one. No thread has to move anything to keep
  /// its share, so this is the layout of a reduction and of a broadcast.
  Layout collapse(unsigned axis, Input last) const;
  /// The layout of shape \p narrower that collapsing gives, if there is one.
  std::optional<Layout> narrowTo(llvm::ArrayRef<int64_t> narrower) const;
  /// The register of a \p narrower layout that stands for register \p number.
  int64_t registerIn(const Layout &narrower, int64_t number) const;
};

llvm::hash_code hash_value(const Layout &layout); // NOLINT: LLVM's hook

} // namespace heddle

#endif // HEDDLE_LAYOUT_LAYOUT_H
