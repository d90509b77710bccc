//===- SizeExprTest.cpp - Tests of SizeExpr -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Testing.h"

namespace heddle::testing {
namespace {
using Kind = SizeExpr::Kind;

int64_t fold(Kind kind, int64_t a, int64_t b) {
  return SizeExpr::apply(kind, {constant(a), constant(b)}).evaluate({});
}

TEST(SizeExpr, DividesAsNumPyDoes) {
  EXPECT_EQ(fold(Kind::FloorDiv, 1, -2), -1);
  EXPECT_EQ(fold(Kind::Mod, -7, 3), 2);
  EXPECT_EQ(fold(Kind::Mod, 7, -3), -2);
  EXPECT_EQ(fold(Kind::FloorDiv, 5, 0), 0);
  EXPECT_EQ(fold(Kind::Mod, 5, 0), 0);
  EXPECT_EQ(fold(Kind::CeilDiv, 5, 0), 0);
  EXPECT_EQ(fold(Kind::CeilDiv, 129, 128), 2);
  EXPECT_EQ(fold(Kind::CeilDiv, -129, 128), -1);
}

TEST(SizeExpr, Wraps) {
  EXPECT_EQ(fold(Kind::Add, INT64_MAX, 1), INT64_MIN);
  EXPECT_EQ(fold(Kind::FloorDiv, INT64_MIN, -1), INT64_MIN);
  EXPECT_EQ(fold(Kind::Mod, INT64_MIN, -1), 0);
  EXPECT_EQ(fold(Kind::CeilDiv, INT64_MAX, 2), int64_t(1) << 62);
  EXPECT_EQ(fold(Kind::ShiftLeft, 1, 64), 0);
  EXPECT_EQ(fold(Kind::ShiftRight, -8, -1), -1);
}

TEST(SizeExpr, EvaluatesOnlyWhatIsKnown) {
  std::optional<int64_t> sizes[] = {3, std::nullopt};
  EXPECT_EQ(
      SizeExpr::apply(Kind::Mul, {size(0), constant(2)}).tryEvaluate(sizes), 6);
  EXPECT_EQ(SizeExpr::apply(Kind::Mul, {size(0), size(1)}).tryEvaluate(sizes),
            std::nullopt);
  EXPECT_EQ(SizeExpr{Kind::Processors}.tryEvaluate(sizes), std::nullopt);
}

TEST(SizeExpr, PrintsOnlyTheParenthesesThatMatter) {
  std::string names[] = {"H"};
  SizeExpr difference = SizeExpr::apply(Kind::Sub, {size(0), constant(3)});
  SizeExpr half = SizeExpr::apply(Kind::FloorDiv, {difference, constant(2)});
  EXPECT_EQ(SizeExpr::apply(Kind::Add, {half, constant(1)}).toString(names),
            "(H - 3) // 2 + 1");
  EXPECT_EQ(
      SizeExpr::apply(Kind::Sub, {difference, difference}).toString(names),
      "H - 3 - (H - 3)");
  EXPECT_EQ(SizeExpr::apply(Kind::Min, {difference, size(0)}).toString(names),
            "min(H - 3, H)");
}

TEST(ElementType, NamesReadBack) {
  for (const char *name : {"f64", "f32", "f16", "bf16", "f8e4m3", "f8e5m2",
                           "i64", "i32", "i8", "u8", "bool"})
    EXPECT_EQ(nameOf(parseElementType(name).value()), name);
  EXPECT_EQ(parseElementType("bf16"), ElementType::BF16);
  EXPECT_EQ(parseElementType("tf32"), std::nullopt);
}

} // namespace
} // namespace heddle::testing
