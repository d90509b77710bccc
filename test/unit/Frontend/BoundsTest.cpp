//===- BoundsTest.cpp - Index ranges and subscripts -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checked.h"

using namespace heddle;
using namespace heddle::test;
using ast::Bounds;
using testing::HasSubstr;

/// One letter for each read, in order: Proved, Checked or pAdded.
static std::string boundsIn(const ast::Expr &expr) {
  std::string letters;
  if (expr.kind == ast::Expr::Kind::Read)
    letters = expr.bounds == Bounds::Proved    ? "P"
              : expr.bounds == Bounds::Checked ? "C"
                                               : "A";
  for (const ast::Expr *operand : expr.operands)
    letters += boundsIn(*operand);
  return letters;
}

static std::string rangesOf(const Checked &kernel) {
  std::string text;
  for (unsigned number : kernel.last().indices) {
    const ast::Index &index = kernel->indices[number];
    text += index.name + " in " + kernel.show(index.lower) + ".." +
            kernel.show(index.upper) + ";";
  }
  return text;
}

TEST(Ranges, MatmulNeedsNoRequirement) {
  Checked kernel("kernel k(A: f32[M, K], B: f32[K, N]) -> (C: f32[M, N]) { "
                 "C[i, j] = sum[k](A[i, k] * B[k, j]) }");
  EXPECT_EQ(rangesOf(kernel), "i in 0..M;j in 0..N;");
  EXPECT_EQ(kernel.show(kernel.last().value),
            "sum[k in 0..K](A[i, k] * B[k, j])");
  EXPECT_EQ(boundsIn(*kernel.last().value), "PP");
  EXPECT_EQ(kernel.last().bounds, Bounds::Proved);
  EXPECT_TRUE(kernel->signature.requirements.empty());
}

TEST(Ranges, BareUsesMustAgree) {
  Checked kernel(
      "kernel k(A: f32[M, K]) -> (Y: f32[K, M]) {\n  Y[i, j] = A[i, j]\n}");
  EXPECT_EQ(kernel.refusal({3, 3}), "");
  EXPECT_EQ(
      kernel.refusal({3, 4}),
      "t.hed:2:13: error: the index 'i' runs over dimension 0 of 'Y' (K) and "
      "dimension 0 of 'A' (M), which must be equal, but they are 4 and 3");
}

TEST(Ranges, RowStartsNeedNotMatch) {
  Checked kernel(
      "kernel k(start: i32[M + 1], col: i32[Z], x: f32[N]) -> (y: f32[M]) { "
      "y[i] = sum[p in start[i]..start[i + 1]](x[col[p]]) }");
  EXPECT_TRUE(kernel->signature.requirements.empty());
  EXPECT_EQ(boundsIn(*kernel.last().value), "CC");
  EXPECT_EQ(boundsIn(*kernel->indices[1].lower) +
                boundsIn(*kernel->indices[1].upper),
            "PP");
}

TEST(Ranges, ConcatenationNeedNotMatch) {
  Checked kernel("kernel k(A: f32[M], B: f32[N]) -> (Y: f32[M + N]) { Y[i] = "
                 "where(i < M, A[i], B[i - M]) }");
  EXPECT_TRUE(kernel->signature.requirements.empty());
  EXPECT_EQ(boundsIn(*kernel.last().value), "CC");
}

TEST(Ranges, ExemptUsesDecideWhenAlone) {
  Checked kernel("kernel k(A: f32[M], B: f32[N]) -> (Y: f32) { Y = "
                 "sum[i](where(i > 0, A[i], B[i])) }");
  EXPECT_EQ(boundsIn(*kernel.last().value), "PP");
  EXPECT_EQ(kernel.refusal({2, 2}), "");
  EXPECT_THAT(kernel.refusal({2, 3}), HasSubstr("must be equal"));
}

TEST(Ranges, AConditionOnOtherIndicesExemptsNothing) {
  Checked kernel("kernel k(A: f32[M], s: f32) -> (Y: f32[N]) { Y[i] = where(s "
                 "> 0, A[i], 0) }");
  EXPECT_THAT(kernel.refusal({3, 2}), HasSubstr("must be equal"));
}

TEST(Ranges, PadGivesNoRange) {
  Checked kernel("kernel k(X: f32[M], W: f32[R]) -> (Y: f32[N]) { Y[i] = "
                 "sum[r](pad(X[r], 0) * pad(X[i], 0) * W[r]) }");
  EXPECT_EQ(boundsIn(*kernel.last().value), "AAP");
  EXPECT_TRUE(kernel->signature.requirements.empty());
}

TEST(Ranges, LetsHaveShapes) {
  Checked kernel("kernel k(X: i8[M]) -> (Y: f32) { let n = M - 2; let T[i, j "
                 "in 0..n] = X[i] + X[j + 2]; Y = sum[i, j](T[i, j]) }");
  const ast::Tensor &let = kernel->tensors.back();
  EXPECT_EQ(let.type, ElementType::I32);
  ASSERT_EQ(let.extents.size(), 2U);
  EXPECT_EQ(kernel.show(let.extents[0]), "M");
  EXPECT_EQ(kernel.show(let.extents[1]), "max(M - 2, 0)");
  EXPECT_EQ(kernel.refusal({1}), "");
}

TEST(Statements, Scatter) {
  Checked kernel(
      "kernel k(start: i32[N + 1], row: i32[Z], x: bf16[N, F]) -> (y: bf16[M, "
      "F]) { y[row[p], f] += x[j, f] for j, p in start[j]..start[j + 1], }");
  EXPECT_EQ(kernel.last().kind, ast::Statement::Kind::Scatter);
  EXPECT_EQ(rangesOf(kernel),
            "f in 0..F;j in 0..N;p in <i64>start[j]..<i64>start[j + 1];");
  EXPECT_EQ(kernel.last().bounds, Bounds::Checked);
  EXPECT_EQ(kernel.last().value->type, ElementType::F32);
  EXPECT_FALSE(kernel.last().distinct);
}

TEST(Statements, InOut) {
  Checked assign("kernel k(inout C: f32[N, D], slot: i32[T], X: f32[T, D]) { "
                 "C[slot[t], d] = X[t, d] }");
  EXPECT_EQ(assign.last().kind, ast::Statement::Kind::Assign);
  EXPECT_EQ(rangesOf(assign), "t in 0..T;d in 0..D;");

  Checked add("kernel k(inout C: f64[N], X: f32[N]) -> () { C[i] += X[i] }");
  EXPECT_EQ(add.last().kind, ast::Statement::Kind::Accumulate);
  EXPECT_EQ(add.last().value->type, ElementType::F64);
  EXPECT_EQ(add.last().bounds, Bounds::Proved);
  EXPECT_TRUE(add.last().distinct);
}

TEST(Subscripts, StencilIsProvedForAllSizes) {
  Checked kernel("kernel k(U: f32[H]) -> (V: f32[H - 2]) { V[y] = U[y] + U[y + "
                 "2] + U[H - 1 - y] }");
  EXPECT_EQ(boundsIn(*kernel.last().value), "PPP");
  EXPECT_TRUE(kernel->signature.requirements.empty());
}

TEST(Subscripts, RequirementNamesTheRange) {
  Checked kernel("kernel k(X: f32[N]) -> (Y: f32[N]) {\nY[i] = X[i + 1] }");
  EXPECT_EQ(kernel.refusal({0}), "");
  EXPECT_EQ(kernel.refusal({5}),
            "t.hed:2:8: error: the subscript 'i + 1' runs from 1 to 5, but "
            "dimension 0 of 'X' (N) has 5 elements");
}

TEST(Subscripts, WhatMayNotRunIsCheckedLater) {
  for (const char *value : {"where(i > 0, X[i - 1], 0)", "i > 0 and X[i - 1]",
                            "sum[p in 0..n](X[i + 1])", "X[i * i]", "X[n]"}) {
    Checked kernel(
        std::string("kernel k(X: f32[N], n: i32) -> (Y: f32[N]) { Y[i] = ") +
        value + " }");
    EXPECT_EQ(boundsIn(*kernel.last().value), "C") << value;
    EXPECT_TRUE(kernel->signature.requirements.empty()) << value;
  }
}

TEST(Subscripts, WrappingCannotHideAStrayRead) {
  EXPECT_THAT(errorsIn("kernel k(X: f32[8]) -> (Y: f32[5]) { Y[i] = X[i * "
                       "4611686018427387904] }"),
              HasSubstr("the subscript"));
  Checked kernel(
      "kernel k(X: f32[8], Z: bool[S]) -> (Y: f32[5]) { Y[i] = X[i * S] }");
  EXPECT_EQ(kernel.refusal({1}), "");
  EXPECT_NE(kernel.refusal({int64_t{1} << 62}), "");
}

namespace {
/// A formula in `i`, `j` and the sizes, as source and as a function.
struct Formula {
  const char *text;
  int (*at)(int i, int j, int m, int n);
};
} // namespace

#define FORMULA(e)                                                             \
  Formula {                                                                    \
    #e, [](int i, int j, int m, int n) { return e; }                           \
  }

static bool staysInside(Formula lower, Formula upper, Formula subscript,
                        int length, int m, int n) {
  for (int i = 0; i < m; ++i)
    for (int j = lower.at(i, 0, m, n); j < upper.at(i, 0, m, n); ++j)
      if (int value = subscript.at(i, j, m, n); value < 0 || value >= length)
        return false;
  return true;
}

static void expectExact(Formula lower, Formula upper, Formula subscript) {
  std::string value = std::string("sum[j in ") + lower.text + ".." +
                      upper.text + "](X[" + subscript.text + "])";
  SCOPED_TRACE(value);
  Checked kernel(
      "kernel k(X: f32[L]) -> (Y: f32[m], Z: f32[n]) { Z[i] = 0; Y[i] = " +
      value + " }");
  ASSERT_EQ(boundsIn(*kernel.last().value), "P");
  for (int length = 0; length < 10; ++length)
    for (int m = 0; m < 5; ++m)
      for (int n = 0; n < 5; ++n)
        ASSERT_EQ(kernel.refusal({length, m, n}).empty(),
                  staysInside(lower, upper, subscript, length, m, n))
            << "L = " << length << ", m = " << m << ", n = " << n;
}

TEST(Subscripts, RequirementsRefuseExactlyTheBadSizes) {
  const std::pair<Formula, Formula> ranges[] = {
      {FORMULA(0), FORMULA(n)},     {FORMULA(2), FORMULA(n - 1)},
      {FORMULA(0), FORMULA(i)},     {FORMULA(0), FORMULA(i + 1)},
      {FORMULA(i + 1), FORMULA(n)}, {FORMULA(i), FORMULA(i + n)},
      {FORMULA(n), FORMULA(i)},     {FORMULA(2 * i), FORMULA(2 * i + 2)}};
  for (auto [lower, upper] : ranges)
    for (Formula subscript :
         {FORMULA(j), FORMULA(j - 1), FORMULA(i - 1), FORMULA(i - j),
          FORMULA(2 * i + j), FORMULA(n - 1 - j), FORMULA((n - 2) * i + j),
          FORMULA(3)})
      expectExact(lower, upper, subscript);
}
