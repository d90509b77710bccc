//===- LayoutTest.cpp - The layout algebra --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Layout/Layout.h"

#include "gmock/gmock.h"

using namespace heddle;
using enum Layout::Input;

static Layout inRegisters(Coord shape, Layout::Bases registers,
                          Layout::Bases lanes, Layout::Bases warps = {}) {
  return {std::move(shape),
          {std::move(registers), std::move(lanes), std::move(warps), {}}};
}

static Layout inShared(Coord shape, Layout::Bases offsets, int64_t interval = 1,
                       int64_t padding = 0) {
  return {
      std::move(shape), {{{}, {}, {}, std::move(offsets)}}, interval, padding};
}

static Layout fragment() {
  return inRegisters({16, 8}, {{0, 1}, {8, 0}},
                     {{0, 2}, {0, 4}, {1, 0}, {2, 0}, {4, 0}});
}

static Layout::Bases adjacentLanes() { return {{1}, {2}, {4}, {8}, {16}}; }

static auto isRefusedFor(const char *reason) {
  return testing::Property(&Layout::findDefect,
                           testing::Optional(testing::HasSubstr(reason)));
}

TEST(Layout, CombinesBasesByExclusiveOr) {
  EXPECT_EQ(fragment().apply(Register, 3), Coord({8, 1}));
  EXPECT_EQ(fragment().apply(Lane, 5), Coord({1, 2}));
  Layout swizzle = inShared({2, 4}, {{0, 1}, {0, 2}, {1, 2}});
  EXPECT_EQ(swizzle.apply(Offset, 4), Coord({1, 2}));
  EXPECT_EQ(swizzle.apply(Offset, 7), Coord({1, 1}));
  EXPECT_EQ(swizzle.indexOf(Offset, {1, 0}), 6);
}

TEST(Layout, RepeatsOutermostAmongRegisters) {
  Layout layout = inRegisters({192}, {{32}}, adjacentLanes());
  EXPECT_EQ(layout.count(Lane), 32);
  EXPECT_EQ(layout.count(Warp), 1);
  ASSERT_EQ(layout.count(Register), 6);
  for (int64_t reg = 0; reg < 6; ++reg) {
    EXPECT_EQ(layout.apply(Register, reg), Coord({32 * reg}));
    EXPECT_EQ(layout.indexOf(Register, {32 * reg}), reg);
  }
}

TEST(Layout, RepeatsTheLastAxisFirst) {
  Layout layout = inShared({6, 10}, {{0, 1}, {1, 0}});
  ASSERT_EQ(layout.count(Offset), 60);
  EXPECT_EQ(layout.apply(Offset, 4), Coord({0, 2}));
  EXPECT_EQ(layout.apply(Offset, 20), Coord({2, 0}));
  for (int64_t offset = 0; offset < 60; ++offset)
    EXPECT_EQ(layout.indexOf(Offset, layout.apply(Offset, offset)), offset);
}

TEST(Layout, Broadcasts) {
  Layout layout = inRegisters({16}, {}, {{1}, {0}, {2}, {4}, {0}}, {{0}, {8}});
  EXPECT_EQ(layout.threadBases(),
            Layout::Bases({{1}, {0}, {2}, {4}, {0}, {0}, {8}}));
  EXPECT_EQ(layout.broadcastThreadBits(), 0b0110010);
  EXPECT_EQ(layout.apply(Lane, 0b10111), Coord({3}));
  EXPECT_EQ(layout.indexOf(Lane, {3}), 0b00101);
  EXPECT_EQ(fragment().broadcastThreadBits(), 0);
}

TEST(Layout, MeasuresRuns) {
  EXPECT_EQ(fragment().contiguity(0), 1);
  EXPECT_EQ(fragment().contiguity(1), 2);
  Layout::Bases rows = {{0, 1}, {0, 2}, {0, 4}, {1, 0}};
  EXPECT_EQ(inShared({2, 8}, rows).contiguity(0), 1);
  EXPECT_EQ(inShared({2, 8}, rows).contiguity(1), 8);
  EXPECT_EQ(inShared({2, 8}, rows, 8, 6).contiguity(1), 2);
  EXPECT_EQ(inShared({2, 8}, rows, 4, 8).contiguity(1), 4);
  rows.back() = {1, 2};
  EXPECT_EQ(inShared({2, 8}, rows).contiguity(1), 2);
}

TEST(Layout, FindsTheRowAxis) {
  EXPECT_EQ(inShared({2, 2}, {{0, 1}, {1, 0}}).rowAxis(), 1U);
  EXPECT_EQ(inShared({2, 2}, {{1, 0}, {0, 1}}).rowAxis(), 0U);
  EXPECT_EQ(inShared({3, 3}, {}).rowAxis(), 1U);
}

TEST(Layout, Truncates) {
  EXPECT_EQ(fragment().truncate(0, 8),
            inRegisters({8, 8}, {{0, 1}}, fragment().bases[Lane]));
  EXPECT_EQ(fragment().truncate(0, 16), fragment());
}

TEST(Layout, IsOpaqueIfItMissesABit) {
  Layout layout = fragment();
  EXPECT_FALSE(layout.isOpaque());
  layout.bases[Register].pop_back();
  EXPECT_TRUE(layout.isOpaque());
  EXPECT_EQ(layout.findDefect(), std::nullopt);
}

TEST(Layout, RefusesMalformedFields) {
  EXPECT_THAT(inShared({0}, {}), isRefusedFor("2^24 elements"));
  EXPECT_THAT(inShared({8192, 4096}, {}), isRefusedFor("2^24 elements"));
  EXPECT_THAT(inShared({2, INT64_MAX}, {}), isRefusedFor("2^24 elements"));
  EXPECT_THAT(inShared({1}, Layout::Bases(33, {0})), isRefusedFor("32 bases"));
  EXPECT_THAT(inShared({2}, {{1, 0}}), isRefusedFor("for each axis"));
  EXPECT_THAT(inShared({6}, {{2}}), isRefusedFor("lies outside"));
  EXPECT_THAT(inShared({2}, {{-1}}), isRefusedFor("lies outside"));
  EXPECT_THAT(inShared({2}, {{1}}, 3, 1), isRefusedFor("padding needs"));
  EXPECT_THAT(inShared({2}, {{1}}, 2, -1), isRefusedFor("padding needs"));
}

TEST(Layout, RefusesSharedLayoutsThatAreNotOneToOne) {
  EXPECT_THAT(inShared({4}, {{1}}), isRefusedFor("exactly one offset"));
  EXPECT_THAT(inShared({4}, {{1}, {2}, {3}}),
              isRefusedFor("exactly one offset"));
  EXPECT_THAT(inRegisters({2}, {{1}}, {}), isRefusedFor("exactly one offset"));
  EXPECT_EQ(inShared({4}, {{1}, {3}}).findDefect(), std::nullopt);
}

TEST(Layout, RefusesIrregularRegisterLayouts) {
  EXPECT_THAT(inRegisters({2}, {}, {{1}}), isRefusedFor("five lane bases"));
  Layout padded = fragment();
  padded.padding = 1;
  EXPECT_THAT(padded, isRefusedFor("no offsets or padding"));
  EXPECT_THAT(inRegisters({64}, {{16}}, adjacentLanes()),
              isRefusedFor("distinct single bits"));
  EXPECT_THAT(inRegisters({64}, {{33}}, adjacentLanes()),
              isRefusedFor("distinct single bits"));
}
