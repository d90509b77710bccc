//===- ElementsTest.cpp - Conversions, against APFloat --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Elements.h"

#include "llvm/ADT/APFloat.h"

#include <gtest/gtest.h>

using namespace heddle;
using llvm::APFloat;
using enum ElementType;

namespace {

const std::pair<ElementType, const llvm::fltSemantics *> narrowTypes[] = {
    {F16, &APFloat::IEEEhalf()},
    {BF16, &APFloat::BFloat()},
    {F8E4M3, &APFloat::Float8E4M3FN()},
    {F8E5M2, &APFloat::Float8E5M2()}};

template <typename T>
uint64_t bitsOf(ElementType type, T value) {
  uint64_t bits = 0;
  storeElement(type, &bits, value);
  return bits;
}

template <typename T = double, typename From>
T castTo(ElementType type, From value) {
  uint64_t bits = bitsOf(type, value);
  return loadElement<T>(type, &bits);
}

TEST(Elements, DecodesEveryBitPattern) {
  for (auto [type, semantics] : narrowTypes) {
    unsigned width = 8 * byteSizeOf(type);
    for (uint64_t bits = 0; bits < 1U << width; ++bits) {
      APFloat expected(*semantics, llvm::APInt(width, bits));
      auto value = loadElement<double>(type, &bits);
      ASSERT_EQ(std::isnan(value), expected.isNaN()) << bits;
      if (expected.isNaN())
        continue;
      ASSERT_EQ(value, expected.convertToDouble()) << bits;
      uint64_t stored = 0;
      convertElement(type, &stored, value);
      ASSERT_EQ(stored, bits);
    }
  }
}

TEST(Elements, RoundsOnceAroundEveryTie) {
  for (auto [type, semantics] : narrowTypes) {
    uint64_t last =
        APFloat::getLargest(*semantics).bitcastToAPInt().getZExtValue();
    for (uint64_t bits = 0, next = 1; bits < last; ++bits, ++next) {
      double tie = (loadElement<double>(type, &bits) +
                    loadElement<double>(type, &next)) /
                   2;
      ASSERT_EQ(bitsOf(type, tie), bits % 2 ? next : bits);
      ASSERT_EQ(bitsOf(type, std::nextafter(tie, 0)), bits);
      ASSERT_EQ(bitsOf(type, std::nextafter(tie, INFINITY)), next);
    }
  }
}

TEST(Elements, OnlyF8Saturates) {
  EXPECT_EQ(castTo(F16, 65519.9), 65504);
  EXPECT_EQ(castTo(F16, 65520.0), INFINITY);
  EXPECT_EQ(castTo(BF16, -1e300), -INFINITY);
  EXPECT_EQ(FloatFormat::of(F32).round(1e39), INFINITY);
  EXPECT_EQ(castTo(F8E4M3, 1e6), 448);
  EXPECT_EQ(castTo(F8E5M2, -double(INFINITY)), -57344);
  for (auto [type, semantics] : narrowTypes)
    EXPECT_TRUE(std::isnan(castTo(type, double(NAN))));
}

TEST(Elements, LargeIntegersRoundOnce) {
  // A double would drop the 1, and the tie would then go down.
  int64_t aboveTie = (int64_t(1) << 60) + (int64_t(1) << 36) + 1;
  EXPECT_EQ(castTo(F32, aboveTie), 0x1.000002p60);
  EXPECT_EQ(castTo(F32, -aboveTie), -0x1.000002p60);
  EXPECT_EQ(castTo(F32, aboveTie - 1), 0x1p60);
  EXPECT_EQ(castTo(BF16, int64_t(INT64_MIN)), -0x1p63);
}

TEST(Elements, FloatsTruncateAndSaturateButIntegersWrap) {
  EXPECT_EQ(castTo<int64_t>(I32, -2.9), -2);
  EXPECT_EQ(castTo<int64_t>(I64, 0x1p63), INT64_MAX);
  EXPECT_EQ(castTo<int64_t>(U8, -1.0), 0);
  EXPECT_EQ(castTo<int64_t>(I8, double(NAN)), 0);
  EXPECT_EQ(castTo<int64_t>(Bool, 0.25), 1);
  EXPECT_EQ(castTo<int64_t>(I8, int64_t(200)), -56);
  EXPECT_EQ(castTo<int64_t>(Bool, int64_t(256)), 1);
}

} // namespace
