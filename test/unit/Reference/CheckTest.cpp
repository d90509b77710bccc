//===- CheckTest.cpp - Honest and faulty devices --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Problem.h"

#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Traversal.h"

#include <bit>
#include <cmath>
#include <numeric>

using namespace heddle;
using namespace heddle::test;
using namespace testing;

namespace {

MATCHER(passes, "") {
  *result_listener << arg.summary();
  return arg.passed() && arg.unbounded == 0;
}

MATCHER(fails, "") {
  *result_listener << arg.summary();
  return !arg.passed();
}

using Adder = float (*)(std::span<const double>);

float addForwards(std::span<const double> terms) {
  float sum = 0;
  for (double term : terms)
    sum += float(term);
  return sum;
}

float addBackwardsFused(std::span<const double> terms) {
  return std::accumulate(terms.rbegin(), terms.rend(), 0.0F);
}

float addPairwise(std::span<const double> terms) {
  size_t half = terms.size() / 2;
  return half == 0 ? float(terms[0])
                   : addPairwise(terms.first(half)) +
                         addPairwise(terms.subspan(half));
}

float addSorted(std::span<const double> terms) {
  Numbers sorted(terms.begin(), terms.end());
  std::ranges::sort(sorted);
  return addForwards(sorted);
}

double truncate(double value, int fractionBits) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) &
                               ~uint64_t(0) << (52 - fractionBits));
}

float addTruncating(std::span<const double> terms) {
  double sum = 0;
  for (double term : terms)
    sum = truncate(sum + term, 23);
  return float(sum);
}

/// Adds 32 terms at a time, each cut to 13 fraction bits of the largest, and
/// moves the sum to f32 after 128.
float addAsF8TensorCores(std::span<const double> terms) {
  float total = 0;
  double run = 0;
  for (size_t first = 0; first < terms.size(); first += 32) {
    auto group =
        terms.subspan(first, std::min<size_t>(32, terms.size() - first));
    double largest = std::max(std::abs(run), 0x1p-40);
    for (double term : group)
      largest = std::max(largest, std::abs(term));
    double unit = std::ldexp(1, std::ilogb(largest) - 13);
    run = std::trunc(run / unit) * unit;
    for (double term : group)
      run += std::trunc(term / unit) * unit;
    run = truncate(run, 13);
    if (first % 128 == 96)
      total += float(std::exchange(run, 0));
  }
  return total + float(run);
}

float dropLast(std::span<const double> terms) {
  return addForwards(terms.first(terms.size() - 1));
}

Problem matmul(const std::string &from, const std::string &to, int m, int n,
               int k, const std::string &term = "A[i, k] * B[j, k]") {
  return {"kernel test(A: " + from + "[M, K], B: " + from + "[N, K]) -> (C: " +
              to + "[M, N]) { C[i, j] = sum[k](" + term + ") }",
          {{"M", m}, {"N", n}, {"K", k}}};
}

/// Computes C as a device might, from operands cut to \p fractionBits.
Problem &multiply(Problem &p, Adder add, int fractionBits = 23) {
  Numbers a = p.get("A"), b = p.get("B"), terms(p.view("A").shape[1]);
  std::vector<int64_t> shape = p.view("C").shape;
  return p.set("C", tabulate(shape[0], shape[1], [&](int i, int j) {
                 for (size_t k = 0; k < terms.size(); ++k)
                   terms[k] = truncate(a[i * terms.size() + k], fractionBits) *
                              truncate(b[j * terms.size() + k], fractionBits);
                 return add(terms);
               }));
}

TEST(Bound, AcceptsAnyHonestOrder) {
  for (auto [from, to] : {std::pair("bf16", "bf16"), std::pair("bf16", "f32"),
                          std::pair("f32", "f32")})
    for (int k : {1, 2, 65, 4096})
      for (Adder add : {addForwards, addBackwardsFused, addPairwise, addSorted,
                        addTruncating}) {
        Problem p = matmul(from, to, 16, 16, k);
        EXPECT_THAT(multiply(p, add).check(), passes()) << from << k;
      }
}

TEST(Bound, AcceptsErrorsThatAllPointOneWay) {
  constexpr int k = 1 << 16;
  Numbers upThenDown(k, 0.1), alternating = {0.1, -0.3};
  std::fill(upThenDown.begin() + k / 2, upThenDown.end(), -0.1);
  for (const Numbers &values : {Numbers{0.1}, upThenDown, alternating})
    for (Adder add : {addForwards, addBackwardsFused, addTruncating}) {
      Problem p = matmul("f32", "f32", 1, 1, k);
      p.set("A", values).set("B", {0.7});
      EXPECT_THAT(multiply(p, add).check(), passes());
    }
}

TEST(Bound, CatchesOneDroppedTerm) {
  for (const char *type : {"bf16", "f32"})
    for (int k : {65, 4096, 16384}) {
      Problem p = matmul(type, "bf16", 16, 16, k);
      EXPECT_GT(multiply(p, dropLast).check().mismatched, 16) << type << k;
    }
  Problem ones = matmul("bf16", "f32", 1, 1, 4096);
  ones.set("A", {1}).set("B", {1});
  EXPECT_THAT(multiply(ones, dropLast).check(), fails());
}

TEST(Bound, AllowsTheShortAccumulatorOfF8) {
  for (int k : {2, 32, 128, 4096}) {
    Problem p = matmul("f8e4m3", "f32", 48, 48, k);
    EXPECT_THAT(multiply(p, addAsF8TensorCores).check(), passes()) << k;
    EXPECT_THAT(multiply(p, dropLast).check(), fails()) << k;
    p.set("A", {0.9375, 0.1}).set("B", {0.8125, 0.3, 0.02});
    EXPECT_THAT(multiply(p, addAsF8TensorCores).check(), passes()) << k;
  }
}

TEST(Bound, AllowsTf32OnlyWhereTheProgramDoes) {
  Problem asked =
      matmul("f32", "f32", 16, 16, 4096, "tf32(A[i, k]) * tf32(B[j, k])");
  EXPECT_THAT(multiply(asked, addTruncating, 10).check(), passes());
  EXPECT_THAT(multiply(asked, dropLast, 10).check(), fails());
  Problem plain = matmul("f32", "f32", 16, 16, 256);
  EXPECT_THAT(multiply(plain, addForwards, 10).check(), fails());
}

TEST(Bound, AllowsApproximationsOnlyBeforeANarrowRounding) {
  for (std::string type : {"f16", "f32"}) {
    Problem p("kernel test(X: f32[999]) -> (Y: " + type +
              "[999]) {"
              "  let t[i] = tanh(X[i]); Y[i] = 1 + t[i] }");
    Numbers x = p.get("X");
    p.set("Y", tabulate(999, 1, [&](int i, int) {
            return 1 + std::tanh(float(x[i]));
          }));
    EXPECT_THAT(p.check(), passes());
    p.set("Y", tabulate(999, 1, [&](int i, int) {
            return 1 + std::tanh(x[i]) * (1 + 0x1p-11);
          }));
    EXPECT_EQ(p.check().passed(), type == "f16");
  }
}

TEST(Bound, HoldsAChainOfF32Operations) {
  Problem p("kernel test(X: f32[N], W: f32[N]) -> (Y: f32[N]) {"
            "  Y[i] = sin(9 * X[i]) * exp(W[i]) - pow(abs(X[i] - W[i]), 1.5) / "
            "(2 + cos(X[i] * 40)) + floor(W[i] * 7) % 3 }",
            {{"N", 20000}});
  Numbers xs = p.get("X"), ws = p.get("W");
  auto device = [&](int i, int) {
    auto x = float(xs[i]), w = float(ws[i]), whole = std::floor(w * 7);
    return std::sin(9 * x) * std::exp(w) -
           std::pow(std::abs(x - w), 1.5F) / (2 + std::cos(x * 40)) +
           (whole - 3 * std::floor(whole / 3));
  };
  Numbers y = tabulate(20000, 1, device);
  EXPECT_THAT(p.set("Y", y).check(), passes());
  y[777] += 1e-4;
  EXPECT_EQ(p.set("Y", y).check().mismatched, 1);
}

TEST(Bound, ANearTieMayGoEitherWay) {
  Problem p(R"(
    kernel test(X: f32[3, 3]) -> (best: i64, pick: f32, count: i32[3]) {
      let s[i] = sum[k](X[i, k])
      best = argmax[i](s[i])
      pick = where(s[0] < s[1], 10, 20)
      count[best] += 1
    })");
  p.set("X", {0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 0.1, 0.2, 0.2});
  EXPECT_THAT(
      p.set("best", {0}).set("pick", {20}).set("count", {1, 0, 0}).check(),
      passes());
  EXPECT_THAT(
      p.set("best", {1}).set("pick", {10}).set("count", {0, 1, 0}).check(),
      passes());
  EXPECT_EQ(p.set("best", {2}).set("count", {0, 0, 1}).check().mismatched, 2);
}

TEST(Bound, AnExactTieGoesToTheFirst) {
  Problem p("kernel test(X: f32[3]) -> (best: i64) { best = argmax[i](X[i]) }");
  EXPECT_THAT(p.set("X", {1, 2, 2}).set("best", {2}).check(), fails());
}

TEST(Bound, NaNMustMatch) {
  Problem p("kernel test(X: f32[2]) -> (Y: f32[2]) { Y[i] = sqrt(X[i]) }");
  p.set("X", {-1, 4});
  EXPECT_THAT(p.set("Y", {NAN, 2}).check(), passes());
  EXPECT_EQ(p.set("Y", {0, NAN}).check().mismatched, 2);
}

TEST(Bound, AMaskedNaNMayBeSkipped) {
  Problem p("kernel test(X: f32[2]) -> (Y: f32) {"
            "  Y = sum[k](where(k < 1, 1.0, 0.0) * X[k]) }");
  CheckReport report = p.set("X", {3, NAN}).set("Y", {3}).check();
  EXPECT_TRUE(report.passed());
  EXPECT_THAT(report.summary(), HasSubstr("1 too ill-conditioned"));
}

TEST(Bound, AnInoutMayTakeAnyWriteButMustKeepTheRest) {
  Problem p("kernel test(inout C: i32[2], at: i32[2]) { C[at[t]] = t + 5 }");
  p.set("C", {1, 2}).set("at", {0, 0});
  int32_t after[] = {5, 2};
  TensorView updated{after, ElementType::I32, {2}, {1}};
  EXPECT_THAT(p.check({}, &updated), passes());
  after[0] = 6;
  EXPECT_THAT(p.check({}, &updated), passes());
  after[0] = after[1] = 1;
  EXPECT_EQ(p.check({}, &updated).mismatched, 2);
}

void unwrite(const TensorView &tensor, const std::vector<int64_t> &position) {
  poison({addressOf(tensor, position), tensor.type, {}, {}});
}

constexpr CheckOptions smallBudget{.exhaustiveWork = 1e7};

TEST(Sample, HoldsEveryElementOfEveryEdgeTile) {
  Problem p = matmul("i8", "i32", 1000, 1030, 8);
  Numbers wrong = p.run("C");
  for (double &value : wrong)
    ++value;
  CheckReport report =
      p.set("C", wrong)
          .check({.exhaustiveWork = 1e8, .maxMismatches = 1000000});
  ASSERT_TRUE(report.sampled());
  auto isOnEdge = [](const Comparison &mismatch) {
    int64_t i = mismatch.position[0], j = mismatch.position[1];
    return i < 16 || i >= 992 || j < 16 || j >= 1024;
  };
  int64_t onEdge = 1000 * 1030 - (992 - 16) * (1024 - 16);
  EXPECT_EQ(std::ranges::count_if(report.mismatches, isOnEdge), onEdge);
  EXPECT_GT(report.compared, onEdge);
  EXPECT_EQ(report.mismatched, report.compared);
}

TEST(Sample, ReachesEveryCornerOnAnyBudget) {
  Problem p("kernel test() -> (Y: i32[5, 100, 70]) { Y[b, i, j] = b + i + j }");
  CheckReport report =
      p.set("Y", {-1}).check({.exhaustiveWork = 0, .maxMismatches = 35000});
  EXPECT_LT(report.compared, 35000 / 8);
  EXPECT_THAT(report.summary(), HasSubstr("rows of every edge"));
  for (int64_t b : {0, 2, 4})
    for (int64_t i : {0, 99})
      for (int64_t j : {0, 69})
        EXPECT_THAT(report.mismatches, Contains(Field(&Comparison::position,
                                                      ElementsAre(b, i, j))));
}

TEST(Sample, OneUnwrittenElementIsFoundAnywhere) {
  for (auto [from, to] : {std::pair("bf16", "bf16"), std::pair("i8", "i32"),
                          std::pair("i8", "i8"), std::pair("i8", "bool")}) {
    Problem p = matmul(from, to, 500, 600, 32);
    ASSERT_EQ(p.error(), "");
    EXPECT_THAT(p.check(smallBudget), passes());
    unwrite(p.view("C"), {251, 333});
    CheckReport report = p.check(smallBudget);
    EXPECT_THAT(report.summary(),
                AllOf(StartsWith("check failed: 1 wrong (1 not written)"),
                      HasSubstr("every edge and corner tile"),
                      HasSubstr("C[251, 333] was not written")));
  }
}

TEST(Sample, CountsAResultThatWasNeverWritten) {
  CheckReport report = matmul("f32", "f32", 300, 300, 64).check(smallBudget);
  EXPECT_EQ(report.unwritten, 90000);
  ASSERT_THAT(report.mismatches, SizeIs(8));
  EXPECT_THAT(report.mismatches[7].position, ElementsAre(0, 7));
}

TEST(Sample, CatchesADroppedTermOfALargeMatmul) {
  constexpr int size = 4096;
  Problem p = matmul("bf16", "bf16", size, size, size);
  // With all rows alike, one dot product gives the whole result.
  p.view("A").strides[0] = p.view("B").strides[0] = 0;
  p.view("C").strides = {0, 0};
  auto *a = static_cast<uint16_t *>(p.view("A").data);
  auto *b = static_cast<uint16_t *>(p.view("B").data);
  a[size - 1] = b[size - 1] =
      0x3f00; // 0.5, so the last term is an average one.
  auto decode = [](uint32_t bits) { return std::bit_cast<float>(bits << 16); };
  Numbers terms = tabulate(
      size, 1, [&](int k, int) { return decode(a[k]) * decode(b[k]); });
  auto *c = static_cast<uint16_t *>(p.view("C").data);
  storeElement(ElementType::BF16, c, double(addTruncating(terms)));
  CheckReport report = p.check();
  EXPECT_THAT(report, passes());
  EXPECT_GT(report.compared, 4 * 16 * (size - 16));
  storeElement(ElementType::BF16, c, double(dropLast(terms)));
  EXPECT_EQ(p.check().mismatched, report.compared);
}

} // namespace
