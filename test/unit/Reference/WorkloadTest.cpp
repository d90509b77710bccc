//===- WorkloadTest.cpp - Whole programs, against plain loops -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Problem.h"

#include <cmath>

using namespace heddle;
using namespace heddle::test;
using namespace testing;

namespace {

constexpr double inf = INFINITY, bf16Error = 0x1p-8, f32Error = 0x1p-23;
constexpr int m = 17, n = 33, depth = 65;
const NamedSizes sizes = {{"M", m}, {"N", n}, {"K", depth}};

std::string matmul(const std::string &from, const std::string &to,
                   const std::string &body = "sum[k](A[i, k] * B[k, j])") {
  return "kernel test(A: " + from + "[M, K], B: " + from +
         "[K, N]) -> (C: " + to + "[M, N]) { C[i, j] = " + body + " }";
}

/// The product of an [M, K] matrix and the transpose of an [N, K] one.
Numbers product(const Numbers &a, const Numbers &b) {
  return tabulate(m, n, [&](int i, int j) {
    return sumOver(depth,
                   [&](int k) { return a[i * depth + k] * b[j * depth + k]; });
  });
}

Numbers transposed(const Numbers &a, int rows, int columns) {
  return tabulate(columns, rows,
                  [&](int j, int i) { return a[i * columns + j]; });
}

TEST(Matmul, InEveryType) {
  for (auto [from, to, tolerance] : {std::tuple("bf16", "bf16", bf16Error),
                                     std::tuple("f32", "f32", f32Error),
                                     std::tuple("f8e4m3", "bf16", bf16Error),
                                     std::tuple("i8", "i32", 0.0)}) {
    Problem p(matmul(from, to), sizes);
    Numbers expected = product(p.get("A"), transposed(p.get("B"), depth, n));
    EXPECT_THAT(p.run("C"), near(expected, tolerance)) << from;
  }
  Problem p(matmul("f32", "f32", "sum[k](tf32(A[i, k]) * tf32(B[k, j]))"),
            sizes);
  EXPECT_THAT(
      p.run("C"),
      near(product(p.get("A"), transposed(p.get("B"), depth, n)), 1e-3));
}

TEST(Matmul, OfOnesCountsItsTerms) {
  for (int k : {0, 24, 64, 192, 511, 1185}) {
    Problem p(matmul("f16", "f16"), {{"M", 16}, {"N", 104}, {"K", k}});
    EXPECT_THAT(p.set("A", {1}).set("B", {1}).run("C"), Each(k));
  }
}

TEST(Matmul, UnderAPrologue) {
  Problem p(matmul("f32", "f32", "sum[k](sigmoid(A[i, k]) * sigmoid(B[k, j]))"),
            {{"M", 3}, {"N", 3}, {"K", 17}});
  EXPECT_THAT(p.set("A", {0}).set("B", {0}).run("C"), Each(4.25));
}

TEST(Matmul, KeepsAllOfF32) {
  Problem p(matmul("f32", "f32"), {{"M", 2}, {"N", 2}, {"K", 2}});
  Numbers scaled = {1 + 0x1p-12, 0, 0, 1 + 0x1p-12};
  EXPECT_EQ(p.set("A", scaled).set("B", {1, 0, 0, 1}).run("C"), scaled);
}

TEST(Matmul, InManyBatches) {
  Problem p("kernel test(A: f32[L, 1, 2], B: f32[L, 2, 1]) -> (C: f32[L, 1, 1])"
            "{ C[b, i, j] = sum[k](A[b, i, k] * B[b, k, j]) }",
            {{"L", 65537}});
  EXPECT_THAT(p.set("A", {1, 2}).set("B", {3, 4}).run("C"), Each(11));
}

TEST(Matmul, MinPlus) {
  Problem p(matmul("f32", "f32", "min[k](A[i, k] + B[k, j])"), sizes);
  Numbers a = p.get("A"), b = p.get("B");
  EXPECT_EQ(p.run("C"), tabulate(m, n, [&](int i, int j) {
              double least = inf;
              for (int k = 0; k < depth; ++k)
                least = std::min(least, a[i * depth + k] + b[k * n + j]);
              return float(least);
            }));
}

TEST(Matmul, WithEpilogues) {
  Problem p(R"(
    kernel test(X: bf16[M, K], W: bf16[N, K], Up: bf16[N, K], Q: i8[N, K], bias: bf16[N])
        -> (Gelu: bf16[M, N], Swiglu: bf16[M, N], W8: bf16[M, N]) {
      Gelu[i, j] = gelu_tanh(sum[k](X[i, k] * W[j, k]) + bias[j])
      Swiglu[i, j] = silu(sum[k](X[i, k] * W[j, k])) * sum[k](X[i, k] * Up[j, k])
      W8[i, j] = bias[j] * sum[k](X[i, k] * bf16(Q[j, k]))
    })",
            sizes);
  Numbers bias = p.get("bias"), gelu = product(p.get("X"), p.get("W"));
  Numbers swiglu = product(p.get("X"), p.get("Up"));
  Numbers w8 = product(p.get("X"), p.get("Q"));
  for (int e = 0; e < m * n; ++e) {
    swiglu[e] *= gelu[e] / (1 + std::exp(-gelu[e]));
    w8[e] *= bias[e % n];
    double x = gelu[e] + bias[e % n];
    gelu[e] = x / 2 * (1 + std::tanh(0.79788456 * (x + 0.044715 * x * x * x)));
  }
  EXPECT_THAT(p.run("Gelu"), near(gelu, bf16Error));
  EXPECT_THAT(p.get("Swiglu"), near(swiglu, bf16Error));
  EXPECT_THAT(p.get("W8"), near(w8, bf16Error));
}

TEST(Matmul, NearestCentreAndCrossEntropy) {
  Problem p(R"(
    kernel test(X: bf16[M, K], W: bf16[N, K], label: i64[M]) -> (best: i64[M], loss: f32[M]) {
      let norm[j] = sum[d](W[j, d] * W[j, d])
      best[i] = argmin[j](norm[j] - 2 * sum[d](X[i, d] * W[j, d]))
      let logit[i, v] = sum[k](X[i, k] * W[v, k])
      let top[i] = max[v](logit[i, v])
      loss[i] = top[i] + log(sum[v](exp(logit[i, v] - top[i]))) - logit[i, label[i]]
    })",
            sizes);
  Numbers x = p.get("X"), w = p.get("W"), label = p.get("label");
  Numbers logits = product(x, w), best, loss;
  for (int i = 0; i < m; ++i) {
    Numbers distances = tabulate(n, 1, [&](int j, int) {
      return sumOver(depth, [&](int d) {
        return std::pow(x[i * depth + d] - w[j * depth + d], 2);
      });
    });
    best.push_back(std::ranges::min_element(distances) - distances.begin());
    double total =
        sumOver(n, [&](int v) { return std::exp(logits[i * n + v]); });
    loss.push_back(std::log(total) - logits[i * n + int(label[i])]);
  }
  EXPECT_EQ(p.run("best"), best);
  EXPECT_THAT(p.get("loss"), near(loss, f32Error));
}

TEST(Convolution, PadsItsBorders) {
  Problem p(R"(
    kernel test(X: bf16[1, 4, 5, 6], Filter: bf16[7, 3, 3, 6]) -> (Y: bf16[1, 4, 5, 7]) {
      Y[n, y, x, f] = sum[r, s, c](pad(X[n, y + r - 1, x + s - 1, c], 0) * Filter[f, r, s, c])
    })");
  Numbers image = p.get("X"), filter = p.get("Filter");
  Numbers expected = tabulate(20, 7, [&](int pixel, int f) {
    return sumOver(54, [&](int tap) {
      int y = pixel / 5 + tap / 18 - 1, x = pixel % 5 + tap / 6 % 3 - 1;
      bool isInside = y >= 0 && y < 4 && x >= 0 && x < 5;
      return isInside ? image[(y * 5 + x) * 6 + tap % 6] * filter[f * 54 + tap]
                      : 0;
    });
  });
  EXPECT_THAT(p.run("Y"), near(expected, bf16Error));
}

/// Two query heads share one head of keys, over 296 positions with D = 96.
template <typename Score>
void testAttention(const std::string &scoreText, Score score) {
  constexpr int length = 296, width = 96;
  Problem p(R"(
    kernel test(Q: bf16[B, H, L, D], K: bf16[B, G, L, D], V: bf16[B, G, L, D]) -> (O: bf16[B, H, L, D]) {
      let raw[b, h, i, j] = sum[d](Q[b, h, i, d] * K[b, h // (H // G), j, d]) / sqrt(D)
      let s[b, h, i, j] = )" +
                scoreText + R"(
      let top[b, h, i] = max[j](s[b, h, i, j])
      let p[b, h, i, j] = exp(s[b, h, i, j] - top[b, h, i])
      O[b, h, i, e] = sum[j](bf16(p[b, h, i, j]) * V[b, h // (H // G), j, e]) / sum[j](p[b, h, i, j])
    })",
            {{"B", 1}, {"H", 2}, {"G", 1}, {"L", length}, {"D", width}});
  Numbers q = p.get("Q"), k = p.get("K"), v = p.get("V");
  Numbers weights = tabulate(2 * length, length, [&](int row, int j) {
    double raw = sumOver(
        width, [&](int d) { return q[row * width + d] * k[j * width + d]; });
    return std::exp(score(row % length, j, raw / std::sqrt(width)));
  });
  Numbers expected = tabulate(2 * length, width, [&](int row, int e) {
    const double *weight = &weights[row * length];
    return sumOver(length,
                   [&](int j) { return weight[j] * v[j * width + e]; }) /
           sumOver(length, [&](int j) { return weight[j]; });
  });
  EXPECT_THAT(p.run("O"), near(expected, 2 * bf16Error));
  // These weights were never rounded, so they differ as online softmax's do.
  CheckReport report = p.set("O", expected).check();
  EXPECT_TRUE(report.passed()) << report.summary();
  EXPECT_EQ(report.unbounded, 0);
}

TEST(Attention, Full) {
  testAttention("raw[b, h, i, j]", [](int, int, double raw) { return raw; });
}

TEST(Attention, Causal) {
  testAttention("where(j <= i, raw[b, h, i, j], -inf)",
                [](int i, int j, double raw) { return j <= i ? raw : -inf; });
}

TEST(Attention, Windowed) {
  testAttention(
      "where(j <= i and i - j < 40, 50 * tanh(raw[b, h, i, j] / 50), -inf)",
      [](int i, int j, double raw) {
        return j <= i && i - j < 40 ? 50 * std::tanh(raw / 50) : -inf;
      });
}

Numbers softmax(const Numbers &row, double scale = 1) {
  Problem p(R"(
    kernel test(X: f32[M, N], scale: f32) -> (Y: f32[M, N]) {
      let x[i, j] = X[i, j] * scale
      let top[i] = max[j](x[i, j])
      let e[i, j] = exp(x[i, j] - top[i])
      Y[i, j] = e[i, j] / sum[k](e[i, k])
    })",
            {{"M", 1}, {"N", row.size()}});
  return p.set("X", row).set("scale", {scale}).run("Y");
}

TEST(Softmax, AtItsExtremes) {
  EXPECT_THAT(softmax({0, std::log(3)}), near({0.25, 0.75}, f32Error));
  Numbers masked(4096, -inf), oneHot(4096, 0);
  EXPECT_THAT(softmax(masked), Each(IsNan()));
  masked.back() = 0;
  oneHot.back() = 1;
  EXPECT_EQ(softmax(masked), oneHot);
  EXPECT_THAT(softmax({0.3, -0.7, 0.1}, -1.7e14), ElementsAre(0, 1, 0));
}

TEST(Rows, ARecomputedMaximumIsFound) {
  Problem p(R"(
    kernel test(X: bf16[M, N], s: bf16) -> (Y: i32[M]) {
      let t[i, j] = X[i, j] / s
      Y[i] = sum[j](t[i, j] == max[k](t[i, k]))
    })",
            {{"M", m}, {"N", n}});
  EXPECT_THAT(p.set("s", {0.3}).run("Y"), Each(Ge(1)));
}

TEST(Rows, NormTransposeColumnSumAndStencil) {
  Problem p(R"(
    kernel test(X: f32[M, N], gain: f32[N])
        -> (R: bf16[M, N], T: f32[N, M], S: f32[N], V: f32[M - 2, N - 2]) {
      R[i, j] = X[i, j] * rsqrt(mean[k](X[i, k] * X[i, k]) + 1e-6) * gain[j]
      T[j, i] = X[i, j]
      S[j] = sum[i](X[i, j])
      V[y, x] = X[y, x + 1] + X[y + 2, x + 1] + X[y + 1, x] + X[y + 1, x + 2] - 4 * X[y + 1, x + 1]
    })",
            {{"M", m}, {"N", n}});
  Numbers values = p.get("X"), gain = p.get("gain");
  auto x = [&](int i, int j) { return values[i * n + j]; };
  Numbers norm = tabulate(m, n, [&](int i, int j) {
    double squares = sumOver(n, [&](int k) { return x(i, k) * x(i, k); });
    return x(i, j) / std::sqrt(squares / n + 1e-6) * gain[j];
  });
  Numbers sums = tabulate(n, 1, [&](int j, int) {
    return sumOver(m, [&](int i) { return x(i, j); });
  });
  Numbers laplace = tabulate(m - 2, n - 2, [&](int i, int j) {
    return x(i, j + 1) + x(i + 2, j + 1) + x(i + 1, j) + x(i + 1, j + 2) -
           4 * x(i + 1, j + 1);
  });
  EXPECT_THAT(p.run("R"), near(norm, bf16Error));
  EXPECT_EQ(p.get("T"), transposed(values, m, n));
  EXPECT_THAT(p.get("S"), near(sums, f32Error));
  EXPECT_THAT(p.get("V"), near(laplace, f32Error));
}

/// [[1, 0, 2], [0, 0, 0], [3, 4, 0]] times [1, 10, 100], in each format.
TEST(Sparse, EveryFormatGivesTheSameProduct) {
  Problem p(R"(
    kernel test(start: i32[4], row: i32[4], col: i32[4], val: f32[4],
                cstart: i32[4], crow: i32[4], cval: f32[4],
                offset: i32[4], diagonals: f32[4, 3], x: f32[3], X: f32[3, 2])
        -> (csr: f32[3], coo: f32[3], csc: f32[3], dia: f32[3], Y: f32[3, 2]) {
      csr[i] = sum[p in start[i]..start[i + 1]](val[p] * x[col[p]])
      coo[row[p]] += val[p] * x[col[p]]
      csc[crow[p]] += cval[p] * x[j] for j, p in cstart[j]..cstart[j + 1]
      dia[i] = sum[d](diagonals[d, i] * pad(x[i + offset[d]], 0))
      Y[i, f] = sum[p in start[i]..start[i + 1]](val[p] * X[col[p], f])
    })");
  p.set("start", {0, 2, 2, 4})
      .set("row", {0, 0, 2, 2})
      .set("col", {0, 2, 0, 1});
  p.set("val", {1, 2, 3, 4}).set("x", {1, 10, 100});
  p.set("cstart", {0, 2, 3, 4})
      .set("crow", {0, 2, 2, 0})
      .set("cval", {1, 3, 4, 2});
  p.set("offset", {-2, -1, 0, 2});
  p.set("diagonals", {9, 9, 3, 9, 0, 4, 1, 0, 0, 2, 9, 9});
  p.set("X", {1, -1, 10, -10, 100, -100});
  EXPECT_THAT(p.run("Y"), ElementsAre(201, -201, 0, 0, 43, -43));
  for (const char *format : {"csr", "coo", "csc", "dia"})
    EXPECT_THAT(p.get(format), ElementsAre(201, 0, 43)) << format;
}

} // namespace
