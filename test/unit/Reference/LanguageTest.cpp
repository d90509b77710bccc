//===- LanguageTest.cpp - The rules of the language -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Problem.h"

#include <cmath>
#include <numeric>

using namespace heddle;
using namespace heddle::test;
using namespace testing;

namespace {

constexpr double inf = INFINITY, qnan = NAN;

/// `Y[i] = expression`, of the vectors A and B.
Numbers map(const std::string &expression, const std::string &from,
            const std::string &to, const Numbers &a, const Numbers &b = {0}) {
  return Problem("kernel test(A: " + from + "[N], B: " + from +
                     "[N]) -> (Y: " + to + "[N]) { Y[i] = " + expression + " }",
                 {{"N", a.size()}})
      .set("A", a)
      .set("B", b)
      .run("Y");
}

double reduced(const std::string &reduction, const std::string &from,
               const std::string &to, const Numbers &a) {
  return Problem("kernel test(A: " + from + "[N]) -> (Y: " + to +
                     ") { Y = " + reduction + "[k](A[k]) }",
                 {{"N", a.size()}})
      .set("A", a)
      .run("Y")[0];
}

Numbers iota(int count, double first = 0) {
  Numbers values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Integers, DivideAsNumPyDoes) {
  Numbers a = {1, -7, 5, 7, -0x1p63}, b = {-2, 3, 0, -3, -1};
  EXPECT_THAT(map("A[i] // B[i]", "i64", "i64", a, b),
              ElementsAre(-1, -3, 0, -3, -0x1p63));
  EXPECT_THAT(map("A[i] % B[i]", "i64", "i64", a, b),
              ElementsAre(-1, 2, 0, -2, 0));
  EXPECT_THAT(map("A[i] / B[i]", "i32", "f32", {1}, {2}), ElementsAre(0.5));
}

TEST(Integers, WrapInTheirComputeType) {
  EXPECT_THAT(map("A[i] + B[i]", "i32", "i64", {0x1p31 - 1}, {1}),
              ElementsAre(-0x1p31));
  EXPECT_THAT(map("A[i] * B[i]", "i8", "i32", {-128}, {-128}),
              ElementsAre(16384));
  EXPECT_THAT(map("abs(A[i])", "i32", "i64", {-0x1p31, -3}),
              ElementsAre(-0x1p31, 3));
  EXPECT_EQ(reduced("sum", "i32", "i64", {0x1p30, 0x1p30}), -0x1p31);
}

TEST(Integers, ShiftEveryBitOut) {
  Numbers counts = {1, 31, 32, -1};
  EXPECT_THAT(map("A[i] << B[i]", "i32", "i64", {1, 1, 1, 1}, counts),
              ElementsAre(2, -0x1p31, 0, 0));
  EXPECT_THAT(map("A[i] >> B[i]", "i32", "i64", {-8, 8, -8, 8}, counts),
              ElementsAre(-4, 0, -1, 0));
  EXPECT_THAT(map("A[i] & 6 | 1 ^ B[i]", "u8", "u8", {12}, {3}),
              ElementsAre(6));
}

TEST(Floats, FollowNumPy) {
  Numbers a = {-7, 7, 1, -1}, b = {2, -2, 0, inf};
  EXPECT_THAT(map("A[i] // B[i]", "f32", "f32", a, b),
              ElementsAre(-4, -4, inf, -1));
  EXPECT_THAT(map("A[i] % B[i]", "f32", "f32", a, b),
              ElementsAre(1, -1, IsNan(), inf));
  EXPECT_THAT(map("round(A[i])", "f32", "f32", {0.5, 1.5, -2.5}),
              ElementsAre(0, 2, -2));
  EXPECT_THAT(map("max(A[i], B[i])", "f32", "f32", {qnan, 1}, {1, qnan}),
              Each(IsNan()));
  EXPECT_THAT(map("isnan(A[i]) or A[i] < 0", "f32", "bool", {qnan, 1, -1}),
              ElementsAre(1, 0, 1));
}

TEST(Floats, HaveTheirFunctions) {
  for (const auto &[name, atHalf] :
       std::map<std::string, double>{{"exp", 1.648721271},
                                     {"exp2", 1.414213562},
                                     {"expm1", 0.648721271},
                                     {"log", -0.693147181},
                                     {"log2", -1},
                                     {"log1p", 0.405465108},
                                     {"sqrt", 0.707106781},
                                     {"rsqrt", 1.414213562},
                                     {"tanh", 0.462117157},
                                     {"erf", 0.520499878},
                                     {"sin", 0.479425539},
                                     {"cos", 0.877582562},
                                     {"floor", 0},
                                     {"ceil", 1},
                                     {"sigmoid", 0.622459331},
                                     {"silu", 0.311229666},
                                     {"gelu", 0.345731231},
                                     {"gelu_tanh", 0.345714010},
                                     {"softplus", 0.974076984},
                                     {"relu", 0.5}})
    EXPECT_NEAR(map(name + "(A[i])", "f64", "f64", {0.5})[0], atHalf, 1e-9)
        << name;
  EXPECT_THAT(map("pow(A[i], B[i])", "f32", "f32", {-2}, {3}), ElementsAre(-8));
}

TEST(Casts, RoundSaturateAndWrap) {
  EXPECT_THAT(map("bf16(A[i])", "f32", "f32", {257, 259}),
              ElementsAre(256, 260));
  EXPECT_THAT(map("f8e4m3(A[i])", "f32", "f32", {1000, -inf}),
              ElementsAre(448, -448));
  EXPECT_THAT(map("i8(A[i])", "f32", "i32", {-1.9, 300, qnan}),
              ElementsAre(-1, 127, 0));
  EXPECT_THAT(map("u8(A[i])", "i32", "i32", {-1, 257}), ElementsAre(255, 1));
  EXPECT_THAT(map("tf32(A[i])", "f32", "f32", {1 + 0x1p-10 + 0x1p-12}),
              ElementsAre(1 + 0x1p-10));
}

TEST(Casts, AndComparisonsSeeTheComputeType) {
  EXPECT_THAT(map("A[i] + B[i] == A[i]", "f32", "bool", {1}, {0x1p-30}),
              ElementsAre(1));
  EXPECT_THAT(map("bf16(A[i] + B[i])", "f32", "f32", {257}, {0x1p-30}),
              ElementsAre(256));
}

TEST(Casts, KeepTheirFactors) {
  Problem problem("kernel test(X: f32[2], s: f32) -> (Y: f32) {"
                  "  Y = sum[i](f8e4m3(X[i] * s)) }");
  EXPECT_THAT(problem.set("X", {4096, 8192}).set("s", {1.0 / 64}).run("Y"),
              ElementsAre(192));
}

TEST(Reductions, OfSomeTerms) {
  EXPECT_EQ(reduced("sum", "f32", "f32", iota(48, 1)), 1176);
  EXPECT_EQ(reduced("prod", "f32", "f32", iota(5, 1)), 120);
  EXPECT_EQ(reduced("mean", "i32", "f32", iota(4)), 1.5);
  EXPECT_EQ(reduced("max", "f32", "f32", Numbers(37, -5)), -5);
  EXPECT_EQ(reduced("min", "u8", "i32", {9, 200, 4}), 4);
  EXPECT_EQ(reduced("any", "f32", "bool", {0, 0.5}), 1);
  EXPECT_EQ(reduced("all", "i32", "bool", {2, 0}), 0);
  EXPECT_EQ(reduced("argmax", "f32", "i64", {1, 3, 3, 2}), 1);
  EXPECT_EQ(reduced("argmin", "i8", "i64", {1, -3, 0, -3}), 1);
  EXPECT_EQ(reduced("argmax", "f32", "i64", {-inf, -inf}), 0);
}

TEST(Reductions, OfNoTerms) {
  EXPECT_EQ(reduced("sum", "f32", "f32", {}), 0);
  EXPECT_EQ(reduced("prod", "i32", "i32", {}), 1);
  EXPECT_EQ(reduced("max", "f32", "f32", {}), -inf);
  EXPECT_EQ(reduced("min", "i32", "i64", {}), 0x1p31 - 1);
  EXPECT_THAT(reduced("mean", "f32", "f32", {}), IsNan());
  EXPECT_EQ(reduced("any", "bool", "bool", {}), 0);
  EXPECT_EQ(reduced("all", "bool", "bool", {}), 1);
  EXPECT_EQ(reduced("argmin", "f32", "i64", {}), -1);
  EXPECT_THAT(map("-A[i]", "f32", "f32", {}), IsEmpty());
}

TEST(Reductions, AreWonByTheFirstNaN) {
  Numbers values = {qnan, inf, 1};
  for (int turn = 0; turn < 3; ++turn) {
    EXPECT_THAT(reduced("max", "f32", "f32", values), IsNan());
    EXPECT_THAT(reduced("min", "f32", "f32", values), IsNan());
    EXPECT_EQ(reduced("argmax", "f32", "i64", values), turn);
    std::ranges::rotate(values, values.end() - 1);
  }
  EXPECT_EQ(reduced("argmin", "f32", "i64", {0, qnan, -1, qnan}), 1);
}

TEST(Reductions, SpreadOverThreads) {
  Problem problem("kernel test() -> (S: i64, P: i64) {"
                  "  S = sum[k in 0..3000001](k)\n"
                  "  P = argmax[k in 0..3000001](k % 1000003) }");
  EXPECT_THAT(problem.run("S"), ElementsAre(3000000.0 * 3000001 / 2));
  EXPECT_THAT(problem.get("P"), ElementsAre(1000002));
}

TEST(Reductions, NestAndSeeTheArgumentsOfADef) {
  Problem problem("def f(x) = sum[k in 0..x](x * k) + x\n"
                  "kernel test() -> (Y: i64[5]) {"
                  "  Y[i] = f(i + 1) + sum[a in 0..i, b in a..i](1) }");
  EXPECT_THAT(problem.run("Y"), ElementsAre(1, 5, 15, 34, 65));
}

// In quadratic time, these would take hours.
TEST(Scans, TakeLinearTime) {
  constexpr int n = 300000;
  Problem problem("kernel test(X: i64[N]) -> (P: i64[N], S: i64[N]) {"
                  "  P[i] = sum[k in 0..i + 1](X[k])\n"
                  "  S[i] = argmax[k in i..N](X[k] % 100 // 98) }",
                  {{"N", n}});
  EXPECT_TRUE(problem.set("X", iota(n)).run("P") ==
              tabulate(n, 1, [](double i, int) { return i * (i + 1) / 2; }));
  EXPECT_TRUE(problem.get("S") == tabulate(n, 1, [](int i, int) {
                return std::max(i, i / 100 * 100 + 98);
              }));
}

TEST(Scans, RunDownColumns) {
  Problem problem("kernel test(X: f32[M, N]) -> (Y: f32[M, N]) {"
                  "  Y[i, j] = sum[k in 0..i + 1](X[k, j]) }",
                  {{"M", 200}, {"N", 3}});
  EXPECT_EQ(problem.set("X", {1, 2, 3}).run("Y"),
            tabulate(200, 3, [](int i, int j) { return (i + 1) * (j + 1); }));
}

TEST(Reuse, AnInvariantReductionIsComputedOnce) {
  Problem problem("kernel test(X: f32[M, 2]) -> (Y: f32[M, 2]) {"
                  "  Y[i, j] = X[i, j] / sum[k](X[k, j]) }",
                  {{"M", 1 << 18}});
  EXPECT_THAT(problem.set("X", {1, 3}).run("Y"), Each(0x1p-18));
}

TEST(Reuse, ALongChainOfLetsNeitherRepeatsNorOverflowsTheStack) {
  std::string source = "kernel test(X: i64[N]) -> (Y: i64[N]) {\n"
                       "let t0[i] = X[i]\n";
  for (int n = 1; n <= 2000; ++n) {
    std::string last = "t" + std::to_string(n - 1) + "[i]";
    source += "let t" + std::to_string(n) + "[i] = " + last + " * 2 - " + last +
              " + 1\n";
  }
  Problem problem(source + "Y[i] = t2000[i] }", {{"N", 4096}});
  EXPECT_THAT(problem.set("X", {5}).run("Y"), Each(2005));
}

TEST(Reuse, ALetNeedNotFitInMemory) {
  Problem problem("kernel test() -> (Y: i64[3]) {"
                  "  let T[a in 0..1000000000, b in 0..1000000000] = a * b\n"
                  "  Y[i] = T[i + 2, i + 5] }");
  EXPECT_THAT(problem.run("Y"), ElementsAre(10, 18, 28));
}

TEST(Statements, ReadTheRoundedValueOfAResult) {
  Problem problem("kernel test(x: f32) -> (A: bf16, B: f32) {"
                  "  let t = x + 1; A = t; B = t - A }");
  EXPECT_THAT(problem.set("x", {256}).run("B"), ElementsAre(1));
}

TEST(Statements, AScatterRoundsOnce) {
  Problem problem("kernel test(at: i32[N]) -> (Y: bf16[3], Z: f32) {"
                  "  Y[at[p]] += 1.0\n Z = sum[k](Y[k]) }",
                  {{"N", 1024}});
  EXPECT_THAT(problem.set("at", {2, 0}).run("Y"), ElementsAre(512, 0, 512));
  EXPECT_THAT(problem.get("Z"), ElementsAre(1024));
}

TEST(Statements, AnInoutKeepsOtherElementsAndReadsOldValues) {
  Problem assign("kernel test(inout C: f32[4], at: i32[2]) -> (Y: f32[4]) {"
                 "  C[at[t]] = C[t] * 10\n Y[i] = C[i] }");
  assign.set("C", {1, 2, 3, 4}).set("at", {1, 3});
  EXPECT_THAT(assign.run("C"), ElementsAre(1, 10, 3, 20));
  EXPECT_THAT(assign.get("Y"), ElementsAre(1, 2, 3, 4));

  Problem add("kernel test(inout C: f32[2, 2], A: f32[2, 2]) {"
              "  C[i, j] += A[i, k] * A[k, j] }");
  EXPECT_THAT(add.set("C", {100}).set("A", {1, 2, 3, 4}).run("C"),
              ElementsAre(107, 110, 115, 122));
}

TEST(Addressing, ASubscriptOutsideNamesItsTensorAndWritesNothing) {
  for (double subscript : {-1, 3}) {
    Problem gather("kernel test(X: f32[3], at: i32[2]) -> (Y: f32[2]) {"
                   "  Y[i] = X[at[i]] }");
    gather.set("at", {0, subscript}).set("Y", {7});
    EXPECT_THAT(gather.error(), HasSubstr("outside 'X'"));
    EXPECT_THAT(gather.get("Y"), Each(7));

    Problem scatter("kernel test(at: i32[2]) -> (Y: f32[3]) { Y[at[p]] += 1 }");
    EXPECT_THAT(scatter.set("at", {subscript}).error(),
                HasSubstr("outside 'Y'"));
  }
}

TEST(Addressing, OnlyTheChosenBranchIsRead) {
  Numbers a = {5, 6, 7}, at = {2, -1, 0};
  EXPECT_THAT(map("where(B[i] >= 0, A[B[i]], -1)", "i32", "i32", a, at),
              ElementsAre(7, -1, 5));
  EXPECT_THAT(map("B[i] >= 0 and A[B[i]] > 5", "i32", "bool", a, at),
              ElementsAre(1, 0, 0));
  EXPECT_THAT(map("B[i] < 0 or A[B[i]] > 5", "i32", "bool", a, at),
              ElementsAre(1, 1, 0));
  EXPECT_THAT(
      map("pad(A[B[i]], 0.5) + pad(A[2 * i - 1], i)", "i32", "f32", a, at),
      ElementsAre(7, 6.5, 7));
}

TEST(Addressing, FollowsStridesAndTouchesNothingElse) {
  Problem problem("kernel test(X: i32[2, 2]) -> (Y: i32[2, 2]) {"
                  "  Y[i, j] = X[j, i] }");
  int32_t input[] = {0, 1, 2, 0, 3, 4}, output[] = {9, 9, 9, 9, 9, 9};
  problem.view("X") = {input + 4, ElementType::I32, {2, 2}, {-3, 1}};
  problem.view("Y") = {output, ElementType::I32, {2, 2}, {3, 1}};
  problem.run("Y");
  EXPECT_THAT(output, ElementsAre(3, 1, 9, 4, 2, 9));
}

TEST(Addressing, AResultMayBeItsInput) {
  Problem problem("kernel test(X: f32[3]) -> (Y: f32[3]) { Y[i] = 2 * X[i] }");
  problem.view("Y") = problem.set("X", {1}).view("X");
  EXPECT_THAT(problem.run("Y"), Each(2));
}

} // namespace
