//===- RegistersTest.cpp - Layouts in registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The positions in fragments are those that the PTX manual gives, in terms of a
// lane's group (lane / 4) and its place in the group (lane % 4).
//
//===----------------------------------------------------------------------===//

#include "heddle/Layout/Constructors.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include "gtest/gtest.h"

using namespace heddle;
using enum Layout::Input;

namespace {
struct Position {
  int64_t reg, lane, warp;

  int64_t group() const { return lane / 4; }
  int64_t place() const { return lane % 4; }
};
} // namespace

static Coord elementAt(const Layout &layout, Position at) {
  Coord coord = layout.apply(Register, at.reg);
  for (unsigned axis = 0; axis < layout.rank(); ++axis)
    coord[axis] ^=
        layout.apply(Lane, at.lane)[axis] ^ layout.apply(Warp, at.warp)[axis];
  return coord;
}

/// Compares every register of every thread with \p expected.
static void expectElements(const Layout &layout, int64_t registers,
                           int64_t warps,
                           llvm::function_ref<Coord(Position)> expected) {
  ASSERT_EQ(layout.findDefect(), std::nullopt);
  ASSERT_EQ(layout.count(Register), registers);
  ASSERT_EQ(layout.count(Warp), warps);
  for (int64_t warp = 0; warp < warps; ++warp)
    for (int64_t lane = 0; lane < warpSize; ++lane)
      for (int64_t reg = 0; reg < registers; ++reg)
        ASSERT_EQ(elementAt(layout, {reg, lane, warp}),
                  expected({reg, lane, warp}))
            << "register " << reg << " of lane " << lane << " of warp " << warp;
}

TEST(Coalesced, PutsAdjacentLanesOnAdjacentRuns) {
  expectElements(coalescedLayout({1536}, 0, 4, 4), 12, 4, [](Position at) {
    return Coord{at.reg / 4 * 512 + at.warp * 128 + at.lane * 4 + at.reg % 4};
  });
  expectElements(coalescedLayout({16, 32}, 0, 4, 2), 8, 2, [](Position at) {
    return Coord{at.place() * 4 + at.reg % 4,
                 at.reg / 4 * 16 + at.warp * 8 + at.group()};
  });
}

TEST(Coalesced, ShortensRunsToOccupyEveryThread) {
  expectElements(coalescedLayout({256}, 0, 8, 4), 2, 4, [](Position at) {
    return Coord{at.warp * 64 + at.lane * 2 + at.reg};
  });
}

TEST(Coalesced, BroadcastsSmallTiles) {
  expectElements(coalescedLayout({8}, 0, 4, 2), 1, 2,
                 [](Position at) { return Coord{at.lane % 8}; });
  expectElements(coalescedLayout({}, 0, 4, 2), 1, 2,
                 [](Position) { return Coord(); });
}

TEST(RegisterBlock, GivesThreadsRunsAndTheOperandsForThem) {
  auto row = [](int64_t own, Position at) {
    return at.warp / 2 * 32 + own / 4 * 16 +
           (at.lane / 2 % 2 + at.lane / 16 * 2) * 4 + own % 4;
  };
  auto column = [](int64_t own, Position at) {
    return at.warp % 2 * 16 + (at.lane % 2 + at.lane / 4 % 4 * 2) * 2 + own;
  };
  Layout block = registerBlockLayout({64, 32}, {2, 2}, {4, 8}, {4, 4});
  expectElements(block, 16, 4, [&](Position at) {
    return Coord{row(at.reg / 2, at), column(at.reg % 2, at)};
  });
  expectElements(blockOperandLayout(block, Lhs, 3), 24, 4, [&](Position at) {
    return Coord{row(at.reg % 8, at), at.reg / 8};
  });
  expectElements(blockOperandLayout(block, Rhs, 8), 16, 4, [&](Position at) {
    return Coord{at.reg / 2, column(at.reg % 2, at)};
  });
}

TEST(RegisterBlock, DuplicatesWorkInSpareLanes) {
  expectElements(registerBlockLayout({1, 8}, {1, 1}, {1, 8}, {1, 1}), 1, 1,
                 [](Position at) { return Coord{0, at.lane % 8}; });
}

TEST(MmaSync, AccumulatorIsABlockOfFragmentsForEachWarp) {
  expectElements(
      mmaSyncAccumulatorLayout({64, 64}, {2, 4}), 16, 8, [](Position at) {
        int64_t i = at.reg % 4, fragment = at.reg / 4;
        return Coord{
            at.warp / 4 * 32 + fragment / 2 * 16 + at.group() + (i < 2 ? 0 : 8),
            at.warp % 4 * 16 + fragment % 2 * 8 + at.place() * 2 + i % 2};
      });
}

TEST(MmaSync, OperandsOfM16N8K16) {
  Layout sum = mmaSyncAccumulatorLayout({16, 8}, {1, 1});
  expectElements(mmaOperandLayout(sum, Lhs, 16, 2), 8, 1, [](Position at) {
    bool isUpper = at.reg < 2 || (at.reg >= 4 && at.reg < 6);
    return Coord{at.group() + (isUpper ? 0 : 8),
                 at.place() * 2 + at.reg % 2 + (at.reg < 4 ? 0 : 8)};
  });
  expectElements(mmaOperandLayout(sum, Rhs, 16, 2), 4, 1, [](Position at) {
    return Coord{at.place() * 2 + at.reg % 2 + (at.reg < 2 ? 0 : 8),
                 at.group()};
  });
}

TEST(MmaSync, OperandsOfM16N8K8) {
  Layout sum = mmaSyncAccumulatorLayout({16, 8}, {1, 1});
  expectElements(mmaOperandLayout(sum, Lhs, 8, 1), 4, 1, [](Position at) {
    return Coord{at.group() + at.reg % 2 * 8,
                 at.place() + (at.reg < 2 ? 0 : 4)};
  });
  expectElements(mmaOperandLayout(sum, Rhs, 8, 1), 2, 1, [](Position at) {
    return Coord{at.place() + at.reg * 4, at.group()};
  });
}

TEST(MmaSync, OperandsOfM16N8K32) {
  Layout sum = mmaSyncAccumulatorLayout({16, 8}, {1, 1});
  expectElements(mmaOperandLayout(sum, Lhs, 32, 4), 16, 1, [](Position at) {
    bool isUpper = at.reg < 4 || (at.reg >= 8 && at.reg < 12);
    return Coord{at.group() + (isUpper ? 0 : 8),
                 at.place() * 4 + at.reg % 4 + (at.reg < 8 ? 0 : 16)};
  });
  expectElements(mmaOperandLayout(sum, Rhs, 32, 4), 8, 1, [](Position at) {
    return Coord{at.place() * 4 + at.reg % 4 + (at.reg < 4 ? 0 : 16),
                 at.group()};
  });
}

TEST(MmaSync, WarpsOfOneColumnHoldTheSameRightOperand) {
  Layout sum = mmaSyncAccumulatorLayout({64, 32}, {2, 2});
  expectElements(mmaOperandLayout(sum, Rhs, 48, 2), 24, 4, [](Position at) {
    int64_t i = at.reg % 4, fragment = at.reg / 4;
    return Coord{fragment / 2 * 16 + at.place() * 2 + i % 2 + i / 2 * 8,
                 at.warp % 2 * 16 + fragment % 2 * 8 + at.group()};
  });
}

TEST(Wgmma, EachWarpHoldsSixteenWholeRows) {
  for (int64_t warps : {4, 8})
    for (int64_t n : {8, 24, 64, 96, 192, 256})
      expectElements(wgmmaAccumulatorLayout({16 * warps, n}, {warps, 1}), n / 2,
                     warps, [](Position at) {
                       return Coord{
                           at.warp * 16 + at.group() + at.reg / 2 % 2 * 8,
                           at.reg / 4 * 8 + at.place() * 2 + at.reg % 2};
                     });
}

TEST(Wgmma, WarpgroupsSideBySideTakeRowsBy64) {
  expectElements(wgmmaAccumulatorLayout({192, 64}, {4, 2}), 48, 8,
                 [](Position at) {
                   return Coord{at.reg / 16 * 64 + at.warp % 4 * 16 +
                                    at.group() + at.reg / 2 % 2 * 8,
                                at.warp / 4 * 32 + at.reg / 4 % 4 * 8 +
                                    at.place() * 2 + at.reg % 2};
                 });
}

TEST(Wmma, TellsOnlyTheCornersOfFragments) {
  Layout sum = wmmaAccumulatorLayout({64, 64}, {2, 2});
  Layout lhs = wmmaOperandLayout(sum, Lhs, 32, 16, 16);
  Layout rhs = wmmaOperandLayout(sum, Rhs, 16, 8, 4);
  EXPECT_TRUE(sum.isOpaque() && lhs.isOpaque() && rhs.isOpaque());
  expectElements(sum, 32, 4, [](Position at) {
    return Coord{at.warp / 2 * 32 + at.reg / 16 * 16,
                 at.warp % 2 * 32 + at.reg / 8 % 2 * 16};
  });
  expectElements(lhs, 64, 4, [](Position at) {
    return Coord{at.warp / 2 * 32 + at.reg / 16 % 2 * 16, at.reg / 32 * 16};
  });
  expectElements(rhs, 16, 4, [](Position at) {
    return Coord{at.reg / 8 * 8, at.warp % 2 * 32 + at.reg / 4 % 2 * 16};
  });
}

TEST(WidenRuns, TradesLanesForRegisters) {
  Layout wide = widenRuns(mmaSyncAccumulatorLayout({16, 32}, {1, 1}), 1, 8);
  EXPECT_EQ(wide.contiguity(1), 8);
  expectElements(wide, 16, 1, [](Position at) {
    return Coord{at.group() + at.reg / 2 % 2 * 8,
                 at.place() * 8 + at.reg / 4 * 2 + at.reg % 2};
  });
}

TEST(WidenRuns, StopsAtTheWidthOrTheLastSpareRegister) {
  Layout sum = mmaSyncAccumulatorLayout({16, 16}, {1, 1});
  EXPECT_EQ(widenRuns(sum, 1, 2), sum);
  EXPECT_EQ(widenRuns(sum, 1, 8).contiguity(1), 4);
}
