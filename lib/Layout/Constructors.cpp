//===- Constructors.cpp - The layouts that passes choose ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Layout/Constructors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using llvm::ArrayRef;
using enum Layout::Input;

namespace {
constexpr unsigned m = 0, n = 1;

/// Deals out the bits of each axis, lowest first.
class Dealer {
public:
  explicit Dealer(ArrayRef<int64_t> shape) : next(shape.size(), 1) {
    layout.shape = Coord(shape);
  }

  /// How many ways \p axis can still be divided.
  int64_t left(unsigned axis) const {
    return powerOfTwoIn(layout.shape[axis]) / next[axis];
  }

  /// Divides \p axis \p ways ways among \p input, or as many as are left.
  Dealer &deal(Layout::Input input, unsigned axis, int64_t ways) {
    for (ways = std::min(ways, left(axis)); ways > 1; ways /= 2) {
      layout.bases[input].push_back(layout.along(axis, next[axis]));
      next[axis] *= 2;
    }
    return *this;
  }

  /// Leaves the next \p ways of \p axis to an order that is not known.
  Dealer &skip(unsigned axis, int64_t ways) {
    next[axis] *= ways;
    return *this;
  }

  /// Broadcasts until \p input has \p count positions.
  Dealer &fill(Layout::Input input, int64_t count) {
    layout.bases[input].resize(llvm::Log2_64(count), Coord(next.size(), 0));
    return *this;
  }

  /// Adds what \p input of an accumulator does to the axis that \p side shares.
  /// Threads that differ only along the other axis hold the same operand.
  Dealer &follow(const Layout &accumulator, Layout::Input input, Side side) {
    for (const Coord &basis : accumulator.bases[input])
      if (input != Register || basis[side] >= next[side])
        layout.bases[input].push_back(layout.along(side, basis[side]));
    return *this;
  }

  /// Gives each warp one block of what is left, in registers.
  Dealer &dealWarpBlocks(Pair warps) {
    deal(Register, n, left(n) / warps[n]).deal(Register, m, left(m) / warps[m]);
    return deal(Warp, n, warps[n]).deal(Warp, m, warps[m]);
  }

  /// The 16 x 8 accumulator of one warp that `mma.sync` and `wgmma` share.
  Dealer &dealAccumulatorFragment() {
    return deal(Register, n, 2)
        .deal(Lane, n, 4)
        .deal(Lane, m, 8)
        .deal(Register, m, 2);
  }

  Layout layout;

private:
  Coord next;
};
} // namespace

static Coord operandShape(const Layout &accumulator, Side side, int64_t depth) {
  Coord shape = accumulator.shape;
  shape[reductionAxisOf(side)] = depth;
  return shape;
}

Layout heddle::coalescedLayout(ArrayRef<int64_t> shape, unsigned axis,
                               int64_t width, int64_t warps) {
  Dealer dealer(shape);
  llvm::SmallVector<unsigned> order;
  int64_t elements = 1;
  for (unsigned other = shape.size(); other-- > 0;) {
    order.insert(other == axis ? order.begin() : order.end(), other);
    elements *= dealer.left(other);
  }
  // Short runs for every thread are better than long ones for a few.
  if (!shape.empty())
    dealer.deal(Register, axis, std::min(width, elements / (warps * warpSize)));
  for (auto [input, count] :
       {std::pair(Lane, warpSize), std::pair(Warp, warps)}) {
    for (unsigned next : order)
      dealer.deal(input, next, count / dealer.layout.count(input));
    dealer.fill(input, count);
  }
  for (unsigned next : order)
    dealer.deal(Register, next, dealer.left(next));
  return dealer.layout;
}

Layout heddle::distributedLayout(ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> threads, int64_t width,
                                 int64_t warps) {
  Dealer dealer(shape);
  auto order = llvm::reverse(llvm::seq<unsigned>(shape.size()));
  for (unsigned axis : order) {
    int64_t own = dealer.left(axis) / threads[axis];
    dealer.deal(Register, axis,
                axis + 1 == shape.size() ? std::min(own, width) : own);
  }
  for (unsigned axis : order) {
    int64_t lanes =
        std::min(threads[axis], warpSize / dealer.layout.count(Lane));
    dealer.deal(Lane, axis, lanes).deal(Warp, axis, threads[axis] / lanes);
  }
  for (unsigned axis : order)
    dealer.deal(Register, axis, dealer.left(axis));
  return dealer.fill(Lane, warpSize).fill(Warp, warps).layout;
}

Layout heddle::gatherInWarps(Layout layout, unsigned axis, bool inRegisters) {
  const Coord copy(layout.rank(), 0);
  for (Coord &basis : layout.bases[Warp]) {
    if (!basis[axis])
      continue;
    Coord *lane = llvm::find(layout.bases[Lane], copy);
    if (inRegisters || lane == layout.bases[Lane].end())
      lane = &layout.bases[Register].emplace_back(copy);
    std::swap(*lane, basis);
  }
  return layout;
}

Layout heddle::extendInWarps(Layout layout, unsigned axis, int64_t extent) {
  size_t warpBits = layout.bases[Warp].size();
  for (int64_t &length = layout.shape[axis]; length < extent; length *= 2)
    layout.bases[Warp].push_back(layout.along(axis, length));
  layout = gatherInWarps(layout, axis, /*inRegisters=*/false);
  layout.bases[Warp].resize(warpBits);
  return layout;
}

Layout heddle::registerBlockLayout(ArrayRef<int64_t> shape, Pair warps,
                                   Pair lanes, Pair widths) {
  Dealer dealer(shape);
  for (unsigned axis : {n, m})
    dealer.deal(Register, axis,
                std::min(widths[axis],
                         dealer.left(axis) / (warps[axis] * lanes[axis])));
  // Shared memory serves a 16-byte load in half the cycles when lanes that
  // differ in bit 0, or in bit 1, read the same address. One bit for each axis
  // gives that to both operands.
  dealer.deal(Lane, n, std::min<int64_t>(lanes[n], 2))
      .deal(Lane, m, std::min<int64_t>(lanes[m], 2))
      .deal(Lane, n, lanes[n] / 2)
      .deal(Lane, m, lanes[m] / 2);
  return dealer.fill(Lane, warpSize).dealWarpBlocks(warps).layout;
}

Layout heddle::blockOperandLayout(const Layout &accumulator, Side side,
                                  int64_t depth) {
  return Dealer(operandShape(accumulator, side, depth))
      .follow(accumulator, Register, side)
      .deal(Register, reductionAxisOf(side), depth)
      .follow(accumulator, Lane, side)
      .follow(accumulator, Warp, side)
      .layout;
}

Layout heddle::mmaSyncAccumulatorLayout(ArrayRef<int64_t> shape, Pair warps) {
  return Dealer(shape).dealAccumulatorFragment().dealWarpBlocks(warps).layout;
}

Layout heddle::wgmmaAccumulatorLayout(ArrayRef<int64_t> shape, Pair warps) {
  return Dealer(shape)
      .dealAccumulatorFragment()
      .deal(Warp, m, 4)
      .dealWarpBlocks({warps[m] / 4, warps[n]})
      .layout;
}

Layout heddle::mmaOperandLayout(const Layout &accumulator, Side side,
                                int64_t depth, int64_t perWord) {
  unsigned k = reductionAxisOf(side);
  Dealer dealer(operandShape(accumulator, side, depth));
  return dealer.deal(Register, k, perWord)
      .deal(Lane, k, 4)
      .deal(Lane, side, 8)
      .deal(Register, side, side == Lhs ? 2 : 1)
      .deal(Register, k, 2)
      .follow(accumulator, Register, side)
      .deal(Register, k, depth)
      .follow(accumulator, Warp, side)
      .layout;
}

Layout heddle::wmmaAccumulatorLayout(ArrayRef<int64_t> shape, Pair warps) {
  return Dealer(shape)
      .skip(m, 16)
      .skip(n, 16)
      .fill(Lane, warpSize)
      .fill(Register, 8)
      .dealWarpBlocks(warps)
      .layout;
}

Layout heddle::wmmaOperandLayout(const Layout &accumulator, Side side,
                                 int64_t depth, int64_t fragmentDepth,
                                 int64_t perThread) {
  unsigned k = reductionAxisOf(side);
  return Dealer(operandShape(accumulator, side, depth))
      .skip(k, fragmentDepth)
      .fill(Lane, warpSize)
      .fill(Register, perThread)
      .follow(accumulator, Register, side)
      .deal(Register, k, depth)
      .follow(accumulator, Warp, side)
      .layout;
}

Layout heddle::widenRuns(Layout layout, unsigned axis, int64_t width) {
  Layout::Bases &registers = layout.bases[Register],
                &lanes = layout.bases[Lane];
  // A lane bit is traded once: what it has received stays there.
  const Layout::Bases original = lanes;
  for (int64_t run = layout.contiguity(axis); run < width;
       run = layout.contiguity(axis)) {
    Coord *lane = llvm::find(lanes, layout.along(axis, run));
    Coord *spare = llvm::find_if(
        registers, [&](const Coord &basis) { return basis[axis] > run; });
    if (lane == lanes.end() || !llvm::is_contained(original, *lane) ||
        spare == registers.end())
      break;
    std::swap(*lane, *spare);
  }
  return layout;
}

Layout heddle::paddedLayout(ArrayRef<int64_t> shape, unsigned rowAxis,
                            int64_t padding) {
  Dealer dealer(shape);
  dealer.deal(Offset, rowAxis, shape[rowAxis]);
  for (unsigned axis = shape.size(); axis-- > 0;)
    dealer.deal(Offset, axis, shape[axis]);
  Layout layout = dealer.layout;
  if (padding) {
    layout.padInterval = powerOfTwoIn(shape[rowAxis]);
    layout.padding = padding;
  }
  return layout;
}

static int64_t panelBytes(ArrayRef<int64_t> shape, unsigned rowAxis,
                          int64_t elementBytes) {
  int64_t bytes =
      std::min<int64_t>(128, powerOfTwoIn(shape[rowAxis]) * elementBytes);
  return bytes < 32 || shape.size() != 2 || shape[1 - rowAxis] % 8 ? 0 : bytes;
}

Layout heddle::swizzledLayout(ArrayRef<int64_t> shape, unsigned rowAxis,
                              int64_t elementBytes) {
  int64_t bytes = panelBytes(shape, rowAxis, elementBytes);
  if (!bytes)
    return paddedLayout(shape, rowAxis, 0);
  unsigned across = 1 - rowAxis;
  Layout layout = Dealer(shape)
                      .deal(Offset, rowAxis, bytes / elementBytes)
                      .deal(Offset, across, shape[across])
                      .deal(Offset, rowAxis, shape[rowAxis])
                      .layout;
  // Bits 7 and up of the byte address flip bits 4 and up.
  unsigned bit = llvm::Log2_64(128 / elementBytes);
  for (int64_t chunk = 16; chunk < bytes; chunk *= 2)
    layout.bases[Offset][bit++][rowAxis] ^= chunk / elementBytes;
  return layout;
}

int64_t heddle::swizzleBytesOf(const Layout &layout, int64_t elementBytes) {
  if (layout != swizzledLayout(layout.shape, layout.rowAxis(), elementBytes))
    return 0;
  return panelBytes(layout.shape, layout.rowAxis(), elementBytes);
}
