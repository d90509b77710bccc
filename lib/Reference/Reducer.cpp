//===- Reducer.cpp - Fold terms, and bound the error of doing so ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reducer.h"

#include <array>

using namespace heddle;
using namespace heddle::reference;
using ast::Op;
using ast::Reduction;

static bool isWhole(double x) { return x == std::trunc(x); }

static bool findsPosition(Reduction kind) {
  return kind == Reduction::ArgMax || kind == Reduction::ArgMin;
}

static Op combinerOf(Reduction kind) {
  switch (kind) {
  case Reduction::Sum:
  case Reduction::Mean:
    return Op::Add;
  case Reduction::Prod:
    return Op::Mul;
  case Reduction::Max:
  case Reduction::Any:
  case Reduction::ArgMax:
    return Op::Max;
  default:
    return Op::Min;
  }
}

Partial Reducer::single(Value term, int64_t index) const {
  Partial partial{.count = 1, .total = term, .position = Integer::exact(index)};
  if (!isFloat(type))
    return partial;
  if (findsPosition(kind))
    partial.total = cast(type, type, term);
  if (isSum()) {
    Real x = term.real();
    partial.magnitude = std::max(std::abs(x.low), std::abs(x.high));
    partial.peak = partial.magnitude;
    partial.hasOnlyWholeTerms = x.isPoint() && isWhole(x.value);
  }
  return partial;
}

/// Whether the \p later extreme replaces the \p earlier. The first NaN wins.
static Integer replaces(const Reducer &reducer, Value later, Value earlier) {
  Op op = reducer.kind == Reduction::ArgMax ? Op::Greater : Op::Less;
  Integer wins =
      apply(op, reducer.type, reducer.accuracy, later, earlier).integer();
  if (!isFloat(reducer.type) || !std::isnan(later.value.real) ||
      std::isnan(earlier.value.real))
    return wins;
  return {1, wins.isPoint(), 1};
}

void Reducer::append(Partial &partial, const Partial &later) const {
  bool hasUnsureRange = partial.hasUnsureRange || later.hasUnsureRange;
  if (partial.count == 0 || later.count == 0) {
    if (partial.count == 0)
      partial = later;
    partial.hasUnsureRange = hasUnsureRange;
    return;
  }
  partial.hasUnsureRange = hasUnsureRange;
  partial.count += later.count;

  if (isSum() && isFloat(type)) {
    Real a = partial.total.real(), b = later.total.real();
    partial.total = Real{a.value + b.value, a.low + b.low, a.high + b.high};
    partial.magnitude += later.magnitude;
    partial.peak = std::max(partial.peak, std::abs(a.value) + later.peak);
    partial.hasOnlyWholeTerms &= later.hasOnlyWholeTerms;
    return;
  }
  if (findsPosition(kind)) {
    Integer wins = replaces(*this, later.total, partial.total);
    Integer earlier = partial.position;
    partial.position = {wins.value ? later.position.value : earlier.value,
                        wins.low ? later.position.low : earlier.low,
                        wins.high ? later.position.high : earlier.high};
  }
  partial.total =
      apply(combinerOf(kind), type, accuracy, partial.total, later.total);
}

/// The sum of `term(lane)`, in several chains so that it vectorises.
template <typename Term>
static double sumLanes(int count, Term term) {
  constexpr int chains = 8;
  std::array<double, chains> sums = {};
  int lane = 0;
  for (; lane + chains <= count; lane += chains)
    for (int chain = 0; chain < chains; ++chain)
      sums[chain] += term(lane + chain);
  double total = 0;
  for (; lane < count; ++lane)
    total += term(lane);
  for (double sum : sums)
    total += sum;
  return total;
}

/// Sums terms that the device starts from too.
template <typename Term>
static Partial sumExactTerms(Accuracy accuracy, int count, Term term) {
  double sum = sumLanes(count, term);
  Partial partial{.count = count, .total = Real::exact(sum)};
  if (accuracy == Accuracy::Untracked)
    return partial;
  partial.magnitude =
      sumLanes(count, [&](int lane) { return std::abs(term(lane)); });
  partial.peak = std::abs(sum);
  for (int lane = 0; lane < count && partial.hasOnlyWholeTerms; ++lane)
    partial.hasOnlyWholeTerms = isWhole(term(lane));
  return partial;
}

/// Sums products of intervals, each taken as a middle and a radius.
static Partial sumInexactProducts(const Batch &a, const Batch &b, int count) {
  const Number *aLow = a.lows(), *aHigh = a.highs();
  const Number *bLow = b.lows(), *bHigh = b.highs();
  double sum = 0, middle = 0, radius = 0, magnitude = 0;
  for (int lane = 0; lane < count; ++lane) {
    double x = (aHigh[lane].real + aLow[lane].real) / 2;
    double y = (bHigh[lane].real + bLow[lane].real) / 2;
    double dx = aHigh[lane].real - x, dy = bHigh[lane].real - y;
    sum += a.value[lane].real * b.value[lane].real;
    middle += x * y;
    radius += std::abs(x) * dy + dx * (std::abs(y) + dy);
    magnitude += std::abs(x * y);
  }
  return {.count = count,
          .total = Real{sum, std::min(sum, middle - radius),
                        std::max(sum, middle + radius)},
          .magnitude = magnitude + radius,
          .peak = std::abs(middle) + radius,
          .hasOnlyWholeTerms = false};
}

Partial Reducer::fold(Batch &terms, int64_t first, int count) const {
  terms.expand(count);
  if (isFloat(type) && terms.exact && isSum())
    return sumExactTerms(accuracy, count,
                         [&](int lane) { return terms.value[lane].real; });
  if (isFloat(type) && (kind == Reduction::Max || kind == Reduction::Min) &&
      terms.isFinite(count)) {
    auto extreme = [&](const Number *numbers) {
      std::span lanes(numbers, count);
      return kind == Reduction::Max
                 ? std::ranges::max(lanes, {}, &Number::real)
                 : std::ranges::min(lanes, {}, &Number::real);
    };
    return {.count = count,
            .total = {extreme(terms.value), extreme(terms.lows()),
                      extreme(terms.highs())}};
  }
  Partial partial;
  for (int lane = 0; lane < count; ++lane)
    append(partial, single(terms.at(lane), first + lane));
  return partial;
}

Partial Reducer::dot(Batch &a, Batch &b, int count) const {
  a.expand(count);
  b.expand(count);
  bool exact = a.exact && b.exact;
  if (isFloat(type)) {
    auto product = [&](int lane) {
      return a.value[lane].real * b.value[lane].real;
    };
    Partial partial = exact ? sumExactTerms(accuracy, count, product)
                            : sumInexactProducts(a, b, count);
    // Infinities and NaNs need the careful rules below.
    if (std::isfinite(partial.magnitude))
      return partial;
  } else if (exact) {
    uint64_t sum = 0;
    for (int lane = 0; lane < count; ++lane)
      sum += uint64_t(a.value[lane].integer) * uint64_t(b.value[lane].integer);
    return {.count = count,
            .total = Integer::exact(wrapInteger(type, int64_t(sum)))};
  }
  Partial partial;
  for (int lane = 0; lane < count; ++lane)
    append(partial,
           single(apply(Op::Mul, type, accuracy, a.at(lane), b.at(lane))));
  return partial;
}

/// How far a device's sum may be from the exact sum of its terms.
///
/// Each of the n additions may be truncated, and so lose a unit of its running
/// sum. In the worst order that sum holds every term of one sign, but a bound
/// that large hides a missing term. A device picks its order without looking at
/// the data, so its running sums are like the ones that we saw, give or take a
/// random walk.
static double accumulationError(const Reducer &reducer, const Partial &sum) {
  auto n = double(sum.count);
  double unit = unitError(reducer.type), magnitude = sum.magnitude;
  double worst = n * (magnitude + std::abs(sum.total.value.real)) / 2;
  double likely = n * sum.peak + 4 * std::sqrt(n) * magnitude;
  bool addsExactly = sum.hasOnlyWholeTerms && magnitude * unit <= 1;
  double additions = addsExactly ? 0 : std::min(worst, likely);
  // Each term may be rounded, before or after a factor moves out of the sum.
  double error = unit * (additions + 4 * magnitude);

  // Runs of 128 f8 products keep only 13 fraction bits.
  if (reducer.sumsF8Products)
    error +=
        0x1p-13 * std::min(n * magnitude,
                           64 * sum.peak + (2 + 64 / std::sqrt(n)) * magnitude);
  double subnormal =
      FloatFormat::powerOfTwo(FloatFormat::of(reducer.type).minExponent);
  return magnitude == 0 ? 0 : error + n * subnormal;
}

static Real finishSum(const Reducer &reducer, const Partial &partial) {
  Real sum = partial.total.real();
  if (reducer.accuracy == Accuracy::Untracked)
    return sum;
  bool isSurelyNaN = std::isnan(sum.low) && std::isnan(sum.high);
  if (isSurelyNaN || (sum.isPoint() && std::isinf(sum.low)))
    return sum;
  // Whether a running sum overflows depends on the order.
  if (!(partial.magnitude <= FloatFormat::of(reducer.type).largest))
    return unbounded(sum.value);
  return widen(reducer.type, sum, 0, accumulationError(reducer, partial));
}

static Real finishFloat(const Reducer &reducer, const Partial &partial) {
  auto count = double(partial.count);
  switch (reducer.kind) {
  case Reduction::Sum:
    return finishSum(reducer, partial);
  case Reduction::Mean:
    return apply(Op::Div, reducer.type, reducer.accuracy,
                 finishSum(reducer, partial), Real::exact(count));
  case Reduction::Prod:
    // Another order rounds elsewhere.
    if (reducer.accuracy != Accuracy::Untracked)
      return widen(reducer.type, partial.total.real(),
                   count * unitError(reducer.type), 0);
    [[fallthrough]];
  default:
    return partial.total.real();
  }
}

Value Reducer::finish(const Partial &partial, Value empty) const {
  Value result = partial.total;
  if (partial.count == 0)
    result = empty;
  else if (findsPosition(kind))
    result = partial.position;
  else if (isFloat(type))
    result = finishFloat(*this, partial);
  if (partial.hasUnsureRange)
    return forget(findsPosition(kind) ? ElementType::I64 : type, result);
  return result;
}
