//===- Constructors.h - The layouts that passes choose --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In a dot, the left operand is M x K, the right K x N, and the accumulator
// M x N.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LAYOUT_CONSTRUCTORS_H
#define HEDDLE_LAYOUT_CONSTRUCTORS_H

#include "heddle/Layout/Layout.h"

namespace heddle {

/// One number for the M axis and one for the N axis.
using Pair = std::array<int64_t, 2>;

/// An operand of a dot. Its value is the accumulator's axis that it shares.
enum Side : uint8_t { Lhs, Rhs };

constexpr unsigned reductionAxisOf(Side side) { return side == Lhs ? 1 : 0; }

//===----------------------------------------------------------------------===//
// In registers
//===----------------------------------------------------------------------===//

/// Runs of up to \p width elements along \p axis, with adjacent lanes on
/// adjacent runs.
Layout coalescedLayout(llvm::ArrayRef<int64_t> shape, unsigned axis,
                       int64_t width, int64_t warps);

/// So many \p threads along each axis, with lanes on the last axes first. Along
/// the last, a thread has runs of up to \p width; along the others, one run.
Layout distributedLayout(llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<int64_t> threads, int64_t width,
                         int64_t warps);

/// \p layout with all the positions along \p axis in every warp: in lanes that
/// held copies, unless \p inRegisters, and else in registers.
Layout gatherInWarps(Layout layout, unsigned axis, bool inRegisters);

/// \p layout with \p extent positions along \p axis, where it had one, all held
/// in the same way.
Layout extendInWarps(Layout layout, unsigned axis, int64_t extent);

/// An accumulator of which each thread holds a block, in runs of up to
/// \p widths. A warp's lanes form a grid of at most 32.
Layout registerBlockLayout(llvm::ArrayRef<int64_t> shape, Pair warps,
                           Pair lanes, Pair widths);

/// The operand of which each thread holds all that its block of
/// \p accumulator needs.
Layout blockOperandLayout(const Layout &accumulator, Side side, int64_t depth);

Layout mmaSyncAccumulatorLayout(llvm::ArrayRef<int64_t> shape, Pair warps);
Layout wgmmaAccumulatorLayout(llvm::ArrayRef<int64_t> shape, Pair warps);

/// The operand fragments of `mma.sync`, with \p perWord elements in 32 bits.
Layout mmaOperandLayout(const Layout &accumulator, Side side, int64_t depth,
                        int64_t perWord);

/// Opaque WMMA fragments of 16 x 16.
Layout wmmaAccumulatorLayout(llvm::ArrayRef<int64_t> shape, Pair warps);

/// Opaque WMMA fragments, \p fragmentDepth deep, of which a thread holds
/// \p perThread elements.
Layout wmmaOperandLayout(const Layout &accumulator, Side side, int64_t depth,
                         int64_t fragmentDepth, int64_t perThread);

/// \p layout with runs of up to \p width along \p axis, made by trading lane
/// bits for register bits, which costs only shuffles.
Layout widenRuns(Layout layout, unsigned axis, int64_t width);

//===----------------------------------------------------------------------===//
// In shared memory
//===----------------------------------------------------------------------===//

/// Rows along \p rowAxis, each followed by \p padding elements.
Layout paddedLayout(llvm::ArrayRef<int64_t> shape, unsigned rowAxis,
                    int64_t padding);

/// The swizzle that TMA writes and `wgmma` reads, of a tile of rank 2: panels
/// of rows of up to 128 bytes, in which 16-byte chunks are permuted by the row.
/// A tile with fewer than 8 rows, or 32 bytes a row, is left dense.
Layout swizzledLayout(llvm::ArrayRef<int64_t> shape, unsigned rowAxis,
                      int64_t elementBytes);

/// The width in bytes of the panels if \p layout is such a swizzle, else 0.
int64_t swizzleBytesOf(const Layout &layout, int64_t elementBytes);

} // namespace heddle

#endif // HEDDLE_LAYOUT_CONSTRUCTORS_H
