//===- SharedTest.cpp - Layouts in shared memory --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Layout/Constructors.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include "gtest/gtest.h"

using namespace heddle;

static Coord oriented(unsigned rowAxis, int64_t row, int64_t column) {
  return rowAxis == 1 ? Coord{row, column} : Coord{column, row};
}

/// Compares every element's address with \p expected of its row and column.
static void
expectAddresses(const Layout &layout, unsigned rowAxis,
                llvm::function_ref<int64_t(int64_t, int64_t)> expected) {
  ASSERT_EQ(layout.findDefect(), std::nullopt);
  ASSERT_EQ(layout.rowAxis(), rowAxis);
  for (int64_t row = 0; row < layout.shape[1 - rowAxis]; ++row)
    for (int64_t column = 0; column < layout.shape[rowAxis]; ++column) {
      Coord coord = oriented(rowAxis, row, column);
      ASSERT_EQ(layout.addressOf(coord), expected(row, column))
          << "row " << row << ", column " << column;
      ASSERT_EQ(
          layout.apply(Layout::Offset, layout.indexOf(Layout::Offset, coord)),
          coord);
    }
}

/// TMA's swizzle of rows of \p width bytes, as a map of byte addresses.
static int64_t swizzle(int64_t address, int64_t width) {
  int64_t mask = width == 128 ? 0x70 : width == 64 ? 0x30 : 0x10;
  return address ^ (address >> 3 & mask);
}

TEST(Padded, LengthensEachRow) {
  for (unsigned rowAxis : {0, 1})
    for (int64_t padding : {0, 1, 4, 24})
      expectAddresses(paddedLayout(oriented(rowAxis, 24, 32), rowAxis, padding),
                      rowAxis, [&](int64_t row, int64_t column) {
                        return row * (32 + padding) + column;
                      });
}

TEST(Padded, CutsRowsOf96IntoPanelsOf32) {
  expectAddresses(paddedLayout({8, 96}, 1, 4), 1,
                  [](int64_t row, int64_t column) {
                    return (column / 32 * 8 + row) * 36 + column % 32;
                  });
}

TEST(Swizzled, FlipsAddressBitsAsTmaDoes) {
  for (unsigned rowAxis : {0, 1})
    for (int64_t bytes : {1, 2, 4, 8})
      for (int64_t width : {32, 64, 128}) {
        SCOPED_TRACE(testing::Message()
                     << bytes << " in " << width << " bytes");
        Layout layout = swizzledLayout(oriented(rowAxis, 48, width / bytes),
                                       rowAxis, bytes);
        EXPECT_EQ(swizzleBytesOf(layout, bytes), width);
        EXPECT_EQ(layout.contiguity(rowAxis), 16 / bytes);
        expectAddresses(layout, rowAxis, [&](int64_t row, int64_t column) {
          return swizzle(row * width + column * bytes, width) / bytes;
        });
      }
}

TEST(Swizzled, CutsLongRowsIntoPanels) {
  for (Pair sizes : {Pair{48, 32}, {96, 64}, {192, 128}, {256, 128}}) {
    int64_t columns = sizes[0], width = sizes[1];
    Layout layout = swizzledLayout({16, columns}, 1, 2);
    EXPECT_EQ(swizzleBytesOf(layout, 2), width);
    expectAddresses(layout, 1, [&](int64_t row, int64_t column) {
      int64_t panel = column * 2 / width;
      return swizzle((panel * 16 + row) * width + column * 2 % width, width) /
             2;
    });
  }
}

TEST(Swizzled, LeavesSmallTilesDense) {
  for (const Coord &shape : {Coord{4, 64}, Coord{12, 64}, Coord{64, 8}}) {
    Layout layout = swizzledLayout(shape, 1, 2);
    EXPECT_EQ(swizzleBytesOf(layout, 2), 0);
    expectAddresses(layout, 1, [&](int64_t row, int64_t column) {
      return row * shape[1] + column;
    });
  }
}

TEST(Swizzled, IsToldFromOtherLayouts) {
  EXPECT_EQ(swizzleBytesOf(paddedLayout({16, 64}, 1, 0), 2), 0);
  EXPECT_EQ(swizzleBytesOf(paddedLayout({16, 64}, 1, 8), 2), 0);
  EXPECT_EQ(swizzleBytesOf(swizzledLayout({16, 64}, 1, 2), 4), 0);
}
