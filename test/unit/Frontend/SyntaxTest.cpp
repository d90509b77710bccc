//===- SyntaxTest.cpp - Layout, encodings and limits ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checked.h"

using namespace heddle;
using namespace heddle::test;
using testing::HasSubstr;
using testing::StartsWith;

static std::string repeated(const std::string &text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i)
    result += text;
  return result;
}

static std::string kernelOf(const std::string &value) {
  return "kernel k(x: f32, I: i64[N]) -> (Y: f32) { Y = " + value + " }\n";
}

TEST(Syntax, AcceptsWhatEditorsWrite) {
  Checked kernel("\xEF\xBB\xBF# caf\xC3\xA9\r\nkernel k(x: f32,)\r\n-> (Y: "
                 "f32,)\r\n{\r\n\tY =\r\n\t\tx + # \xE2\x88\x91\r\n\r\n "
                 "min(1., .5,\r\n)\r\n}");
  EXPECT_EQ(kernel.show(kernel.last().value), "x + 0.5");
  EXPECT_EQ(kernel.last().location, (ast::Location{5, 2}));
}

TEST(Syntax, ReservesOnlyKeywordsAndTypes) {
  Checked kernel("kernel tile(sum: f32[exp], max: f32) -> (pad: f32) { pad = "
                 "max(sum[min](sum[min]), exp(max)) }");
  EXPECT_EQ(kernel.show(kernel.last().value),
            "max(sum[min in 0..exp](sum[min]), exp(max))");
}

TEST(Syntax, KeepsTheCaretUnderItsToken) {
  EXPECT_EQ(
      errorsIn("kernel k() -> (Y: f32) {\r\n\tY = 1 +\t) # caf\xC3\xA9\r\n}"),
      "t.hed:2:10: error: expected an expression, found ')'\n\tY = 1 +\t) # "
      "caf\xC3\xA9\n\t       \t^");
}

TEST(Syntax, ExplainsOtherEncodings) {
  EXPECT_THAT(errorsIn("\xFF\xFEk"), HasSubstr("UTF-16"));
  EXPECT_THAT(errorsIn(kernelOf("x \xE2\x88\x92 1")), HasSubstr("non-ASCII"));
  EXPECT_THAT(errorsIn(std::string(1000, '\0')),
              HasSubstr("unexpected byte 0x00"));
}

TEST(Limits, RefuseDeepExpressions) {
  constexpr int many = 100'000;
  for (const std::string &value :
       {repeated("(", many), repeated("-", many) + "x",
        repeated("not ", many) + "x", repeated("I[", many),
        repeated("exp(", many), repeated("sum[k in 0..", many),
        "x" + repeated(" + x", many),
        repeated("clamp(", 900) + "x" + repeated(", 0, 1)", 900)}) {
    std::string errors = errorsIn(kernelOf(value));
    EXPECT_THAT(errors, HasSubstr("more than 1000 operations deep"))
        << value.substr(0, 20);
    EXPECT_LT(errors.size(), 2000U);
  }
  EXPECT_EQ(errorsIn(kernelOf("x" + repeated(" + x", 900))), "");
}

TEST(Limits, RefuseLongChainsOfDefs) {
  std::string forward, backward = "def g5000(x) = x\n";
  for (int level = 0; level < 5000; ++level) {
    auto def = [](int level) {
      return "def g" + std::to_string(level) + "(x) = g" +
             std::to_string(level + 1) + "(x)\n";
    };
    forward += def(level);
    backward += def(4999 - level);
  }
  EXPECT_THAT(errorsIn(kernelOf("g0(x)") + forward + "def g5000(x) = x"),
              HasSubstr("operations deep"));
  EXPECT_THAT(errorsIn(kernelOf("g0(x)") + backward),
              HasSubstr("operations deep"));
}

TEST(Syntax, SurvivesEveryTruncationAndDeletion) {
  const std::string text = R"(def sq(x, n) = sum[q in 0..n](x * x)
kernel k(s: i32[M + 1], X: bf16[M, 4], a: f32, inout C: f32[N]) -> (Y: f32[M]) {
  require M % 2 == 0
  let T[i, j in 0..3] = where(j < i, sq(X[i, j + 1], 2), pad(X[i, j], -inf))
  Y[i] = a * max[j](gelu(T[i, j]))
  C[p] += Y[i] for i, p in s[i]..s[i + 1]
}
schedule k for sm_90 { tile i = 8; shared X pad 4; store T; mma none }
)";
  ASSERT_EQ(errorsIn(text), "");
  for (size_t at = 0; at < text.size(); ++at) {
    for (size_t length : {size_t{1}, size_t{2}, size_t{5}, std::string::npos}) {
      std::string errors = errorsIn(std::string(text).erase(at, length));
      EXPECT_THAT(errors,
                  testing::AnyOf("", testing::AllOf(StartsWith("t.hed:"),
                                                    HasSubstr("^"))));
    }
  }
}
