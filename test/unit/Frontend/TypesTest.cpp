//===- TypesTest.cpp - Types, literals and inlining -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checked.h"

using namespace heddle;
using namespace heddle::test;
using testing::HasSubstr;

static std::string kernelOf(const std::string &statement) {
  return "kernel k(d: f64, f: f32, h: bf16, l: i64, n: i32, c: i8, u: u8, b: "
         "bool, X: bf16[N], C: i8[N], B: bool[N]) -> (Y: f64) {\n" +
         statement + "\n}\n";
}

/// "type: tree" for \p expression.
static std::string typed(const std::string &expression,
                         const std::string &defs = "") {
  Checked kernel(kernelOf("let t = " + expression + "; Y = t") + defs);
  const ast::Expr *value = kernel->statements.front().value;
  return std::string(nameOf(value->type)) + ": " + kernel.show(value);
}

TEST(Types, ArithmeticWidens) {
  EXPECT_EQ(typed("h"), "f32: <f32>h");
  EXPECT_EQ(typed("h * d"), "f64: <f64><f32>h * d");
  EXPECT_EQ(typed("c + u"), "i32: <i32>c + <i32>u");
  EXPECT_EQ(typed("b + b"), "i32: <i32>b + <i32>b");
  EXPECT_EQ(typed("n + l"), "i64: <i64>n + l");
  EXPECT_EQ(typed("l + f"), "f32: <f32>l + f");
  EXPECT_EQ(typed("l / N"), "f32: <f32>l / <f32>N");
  EXPECT_EQ(typed("sqrt(N)"), "f32: sqrt(<f32>N)");
  EXPECT_EQ(typed("floor(l)"), "i64: l");
}

TEST(Types, BoolStaysOnlyWhereTheLanguageSays) {
  EXPECT_EQ(typed("b ^ b"), "bool: b ^ b");
  EXPECT_EQ(typed("b & 1"), "i32: <i32>b & 1");
  EXPECT_EQ(typed("where(h, b, false)"), "bool: where(<bool><f32>h, b, false)");
  EXPECT_EQ(typed("b == b"), "bool: <i32>b == <i32>b");
  EXPECT_EQ(typed("n and not f"), "bool: <bool>n and not <bool>f");
}

TEST(Types, CastsStayApartFromConversions) {
  EXPECT_EQ(typed("bf16(f) * h"), "f32: <f32>bf16(f) * <f32>h");
  EXPECT_EQ(typed("f32(f)"), "f32: f32(f)");
  EXPECT_EQ(typed("tf32(d)"), "f32: tf32(f32(d))");
  EXPECT_EQ(typed("i8(h)"), "i32: <i32>i8(<f32>h)");
}

TEST(Types, Reductions) {
  EXPECT_EQ(typed("sum[i](B[i])"), "i32: sum[i in 0..N](<i32>B[i])");
  EXPECT_EQ(typed("mean[i](C[i])"), "f32: mean[i in 0..N](<f32><i32>C[i])");
  EXPECT_EQ(typed("any[i](C[i])"), "bool: any[i in 0..N](<bool><i32>C[i])");
  EXPECT_EQ(typed("argmax[i](X[i])"), "i64: argmax[i in 0..N](<f32>X[i])");
  EXPECT_EQ(typed("pad(C[l], 0.5)"), "f32: pad(C[l], 0.5)");
}

TEST(Types, EmptyReductions) {
  for (auto [reduction, empty] : {std::pair{"sum[i](X[i])", "0.0"},
                                  {"prod[i](C[i])", "1"},
                                  {"max[i](X[i])", "-inf"},
                                  {"max[i](C[i])", "-128"},
                                  {"min[i](C[i] + 1)", "2147483647"},
                                  {"mean[i](X[i])", "nan"},
                                  {"all[i](B[i])", "true"},
                                  {"argmin[i](X[i])", "-1"}}) {
    Checked kernel(kernelOf(std::string("Y = ") + reduction));
    ASSERT_NE(kernel.last().value->empty, nullptr) << reduction;
    EXPECT_EQ(kernel.show(kernel.last().value->empty), empty) << reduction;
  }
}

TEST(Literals, FoldAsNumPyDoes) {
  EXPECT_EQ(typed("1 // -2"), "i64: -1");
  EXPECT_EQ(typed("-7 % 3"), "i64: 2");
  EXPECT_EQ(typed("5 // 0 + 5 % 0"), "i64: 0");
  EXPECT_EQ(typed("-9223372036854775808 // -1"), "i64: -9223372036854775808");
  EXPECT_EQ(typed("(1 << 64) + (-8 >> 70) + (1 << -1)"), "i64: -1");
  EXPECT_EQ(typed("1 // 0.1"), "f32: 9.0");
  EXPECT_EQ(typed("-7.5 % 2"), "f32: 0.5");
  EXPECT_EQ(typed("round(2.5) + 1 / 4"), "f32: 2.25");
  EXPECT_EQ(typed("max(1, nan)"), "f32: nan");
  EXPECT_EQ(typed("1 < 2 and 0.5"), "bool: true");
}

TEST(Literals, TakeTheOtherOperandsType) {
  EXPECT_EQ(typed("n + 1"), "i32: n + 1");
  EXPECT_EQ(typed("n * 0.5"), "f32: <f32>n * 0.5");
  EXPECT_EQ(typed("d * (1 / 3)"), "f64: d * 0.3333333333333333");
  EXPECT_EQ(typed("f * (1 / 3)"), "f32: f * 0.33333334");
  EXPECT_EQ(typed("f * (1e300 / 1e299)"), "f32: f * 10.0");
  EXPECT_EQ(typed("where(b, 1, 0)"), "i64: where(b, 1, 0)");
  EXPECT_EQ(Checked(kernelOf("Y = 0.1")).last().value->real, 0.1);
  EXPECT_EQ(typed("f64(1e300)"), "f64: f64(1e+300)");
}

TEST(Literals, MustFit) {
  EXPECT_THAT(errorsIn(kernelOf("Y = n + 2147483648")),
              HasSubstr("2147483648 does not fit in i32"));
  EXPECT_THAT(errorsIn(kernelOf("Y = f * 1e39")),
              HasSubstr("does not fit in f32"));
  EXPECT_THAT(errorsIn(kernelOf("Y = f + 1e-60")),
              HasSubstr("does not fit in f32"));
  EXPECT_THAT(errorsIn(kernelOf("Y = 9223372036854775808")),
              HasSubstr("does not fit in i64"));
  EXPECT_THAT(errorsIn(kernelOf("Y = 1e999")),
              HasSubstr("does not fit in f64"));
  EXPECT_EQ(typed("n + -2147483648"), "i32: n + -2147483648");
}

TEST(Precedence, FollowsTheLanguage) {
  EXPECT_EQ(typed("1 | 6 ^ 3 & 5 << 1 + 0 * 9"), "i64: 5");
  EXPECT_EQ(typed("10 - 3 - 2"), "i64: 5");
  EXPECT_EQ(typed("-7 // 2"), "i64: -4");
  EXPECT_EQ(typed("not 1 == 2"), "bool: true");
  EXPECT_EQ(typed("true or true and false"), "bool: true");
  EXPECT_EQ(typed("3 & 1 == 1"), "bool: true");
}

TEST(Defs, ShareAnArgumentUsedTwice) {
  EXPECT_EQ(typed("sq(f + 1)", "def sq(x) = x * x"),
            "f32: bind$0(f + 1.0, $0 * $0)");
  EXPECT_EQ(typed("sq(f) + sq(3)", "def sq(x) = x * x"), "f32: f * f + 9.0");
  EXPECT_EQ(typed("relu(n - 1)"), "i32: max(n - 1, 0)");
  EXPECT_EQ(typed("silu(sum[i](X[i]))"),
            "f32: bind$0(sum[i in 0..N](<f32>X[i]), $0 / (1.0 + exp(-$0)))");
}

TEST(Defs, LeaveAnUnchosenReadUnread) {
  EXPECT_EQ(typed("g(b, C[l])", "def g(p, x) = where(p, x * x, 0)"),
            "i32: where(b, <i32>C[l] * <i32>C[l], 0)");
}

TEST(Defs, HideBuiltInsButNotFromThePrelude) {
  EXPECT_EQ(typed("exp(f) + sigmoid(f)", "def exp(x) = x"),
            "f32: f + 1.0 / (1.0 + exp(-f))");
}

TEST(Defs, GiveRangesToIgnoredArguments) {
  Checked kernel(kernelOf("Y = first(f, sum[i](X[i]))") +
                 "def first(a, b) = a");
  ASSERT_EQ(kernel->indices.size(), 1U);
  EXPECT_EQ(kernel.show(kernel->indices[0].upper), "N");
}

TEST(Prelude, MatchesItsDefinitionsInTheTails) {
  auto at = [](const std::string &call) {
    return Checked(kernelOf("Y = " + call)).last().value->real;
  };
  EXPECT_NEAR(at("gelu(1)"), 0.8413447460685429, 1e-15);
  EXPECT_NEAR(at("gelu(-10)") / -7.619853024160527e-23, 1, 1e-12);
  EXPECT_NEAR(at("gelu_tanh(1)"), 0.8411919906082768, 1e-15);
  EXPECT_NEAR(at("softplus(0)"), 0.6931471805599453, 1e-15);
  EXPECT_EQ(at("softplus(1000)"), 1000);
  EXPECT_EQ(at("sigmoid(-1000)"), 0);
  EXPECT_EQ(at("silu(1000)"), 1000);
  EXPECT_EQ(at("clamp(7, 0.5, 2)"), 2);
  EXPECT_EQ(typed("isnan(nan)"), "bool: true");
}

/// `g60`, where each function is \p body with `F` as the one before.
static std::string chain(const std::string &body) {
  std::string defs = "def g0(x) = x\n";
  for (int level = 1; level <= 60; ++level) {
    defs += "def g" + std::to_string(level) + "(x) = ";
    for (char c : body)
      defs += c == 'F' ? "g" + std::to_string(level - 1) : std::string(1, c);
    defs += "\n";
  }
  return defs;
}

TEST(Defs, ChainsStaySmallOrAreRefused) {
  EXPECT_LT(
      Checked(kernelOf("Y = g60(f)") + chain("F(x * x)")).last().value->nodes,
      500U);
  EXPECT_EQ(errorsIn(kernelOf("Y = X[g60(N)]") + chain("F(abs(x) * x)")), "");
  for (const char *call : {"Y = g60(f)", "Y = g60(1)"})
    EXPECT_THAT(errorsIn(kernelOf(call) + chain("F(x) + F(x)")),
                HasSubstr("t.hed:2:5: error: with every 'def' inlined, this "
                          "statement has more than 100000"));
}
