//===- Intervals.cpp - Operators on estimates -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interval arithmetic. An operation maps its operands' intervals to their
// image, and then grows that by the error that a device may add.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "llvm/Support/MathExtras.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Op;

static Real including(Real x, double point) {
  if (std::isnan(point) != std::isnan(x.low))
    return unbounded(x.value);
  return {x.value, std::min(x.low, point), std::max(x.high, point)};
}

static Integer including(Integer x, int64_t point) {
  return {x.value, std::min(x.low, point), std::max(x.high, point)};
}

/// The image under a \p function that never falls, or never rises.
template <typename T, typename Function>
static auto mapEnds(Estimate<T> x, Function function) {
  auto image = Estimate<decltype(function(x.value))>::exact(function(x.value));
  if (x.isPoint())
    return image;
  return including(including(image, function(x.low)), function(x.high));
}

/// The image under a \p function whose extremes are at the operands' ends.
template <typename T, typename Function>
static Estimate<T> mapCorners(Estimate<T> a, Estimate<T> b, Function function) {
  if (b.isPoint())
    return mapEnds(a, [&](T x) { return function(x, b.value); });
  auto image = Estimate<T>::exact(function(a.value, b.value));
  for (T x : {a.low, a.high})
    for (T y : {b.low, b.high})
      image = including(image, function(x, y));
  return image;
}

template <typename T>
static bool mayBeZero(Estimate<T> x) {
  return !x.isPoint() && x.low <= 0 && x.high >= 0;
}

Value reference::hull(ElementType type, Value a, Value b) {
  if (isFloat(type))
    return including(including(a.real(), b.low.real), b.high.real);
  return including(including(a.integer(), b.low.integer), b.high.integer);
}

Value reference::forget(ElementType type, Value x) {
  if (isFloat(type))
    return unbounded(x.value.real);
  return Integer{x.value.integer, lowestOf(type), highestOf(type)};
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static Real includingRounded(ElementType type, Real x) {
  return type == ElementType::F64 ? x : includingF32(x);
}

Real reference::widen(ElementType type, Real x, double relative,
                      double absolute) {
  // Functions and tensor cores may flush what is subnormal.
  double subnormal = type == ElementType::F64 ? 0x1p-1022 : 0x1p-126;
  auto lower = [&](double end) {
    if (!std::isfinite(end))
      return end;
    double lowered = end - relative * std::abs(end) - subnormal;
    return (end >= 0 ? std::max(lowered, 0.0) : lowered) - absolute;
  };
  return includingRounded(type, {x.value, lower(x.low), -lower(-x.high)});
}

static Real imageOf(Op op, Real a, Real b) {
  auto function = [op](double x, double y) { return applyExactly(op, x, y); };
  Real image = mapCorners(a, b, function);
  switch (op) {
  case Op::Abs:
    return mayBeZero(a) ? including(image, 0) : image;
  case Op::Pow:
    if (!b.isPoint() && a.low <= 0)
      return unbounded(image.value);
    if (mayBeZero(a))
      return including(including(image, function(0.0, b.value)),
                       function(-0.0, b.value));
    return image;
  case Op::Div:
  case Op::FloorDiv:
    return mayBeZero(b) ? unbounded(image.value) : image;
  case Op::Mod: {
    Real quotient = imageOf(Op::FloorDiv, a, b);
    if (quotient.isPoint() || std::isnan(quotient.low))
      return image;
    return isUnbounded(quotient)
               ? unbounded(image.value)
               : including(including(including(image, 0), b.low), b.high);
  }
  case Op::Sin:
  case Op::Cos: {
    // An extreme between the ends is at most this far beyond both.
    double width = a.isPoint() ? 0 : a.high - a.low;
    double bulge = std::min(width * width / 8, 2.0);
    return {image.value, image.low - bulge, image.high + bulge};
  }
  default:
    return image;
  }
}

/// Adds the error of a library function, or of the hardware's approximation.
static Real addFunctionError(Op op, ElementType type, Accuracy accuracy,
                             Real operand, Real image) {
  bool isApproximate = accuracy == Accuracy::Approximate;
  double unit = isApproximate ? 0x1p-21 : unitError(type);
  double relative = 4 * unit, absolute = 0;
  double size = std::isfinite(operand.value) ? std::abs(operand.value) : 0;
  switch (op) {
  case Op::Exp:
  case Op::Exp2:
    // The operand may be scaled, or have a running maximum taken from it.
    relative += std::min(size, 1024.0) * unit;
    // The hardware flushes subnormal results.
    absolute = image.value < 0x1p-125 ? 0x1p-126 : 0;
    break;
  case Op::Pow:
    relative *= isApproximate ? 128 : 1;
    break;
  case Op::Tanh:
    relative = isApproximate ? 0x1p-10 : relative;
    break;
  case Op::Sin:
  case Op::Cos:
    absolute = (2 + size) * unit;
    break;
  case Op::Expm1:
  case Op::Log:
  case Op::Log2:
  case Op::Log1p:
    absolute = 2 * unit;
    break;
  default:
    break;
  }
  return widen(type, image, relative, isApproximate ? absolute : 0);
}

Real reference::apply(Op op, ElementType type, Accuracy accuracy, Real a,
                      Real b) {
  if (accuracy == Accuracy::Untracked)
    return Real::exact(applyExactly(op, a.value, b.value));
  if (isUnbounded(a) || isUnbounded(b))
    return unbounded(applyExactly(op, a.value, b.value));

  Real image = imageOf(op, a, b);
  // A device may skip a masked term, and so never multiply its 0 by a NaN.
  if (op == Op::Mul && std::isnan(image.value) &&
      (a.value == 0 || b.value == 0))
    return unbounded(image.value);
  if (isInexactFunction(op))
    return addFunctionError(op, type, accuracy, a, image);
  bool rounds = op == Op::Add || op == Op::Sub || op == Op::Mul;
  if (type == ElementType::F64 && rounds)
    return widen(type, image, unitError(type), 0);
  // In f32 a large quotient is rounded twice on its way to the floor.
  if (op == Op::FloorDiv && std::abs(image.value) > 0x1p22)
    return widen(type, image, 4 * unitError(type), 0);
  return includingRounded(type, image);
}

//===----------------------------------------------------------------------===//
// Integers and comparisons
//===----------------------------------------------------------------------===//

/// Whether \p op is monotonic in each operand over these intervals.
static bool hasExtremesAtCorners(Op op, ElementType type, Integer a,
                                 Integer b) {
  auto size = [](Integer x) {
    return std::max(std::abs(double(x.low)), std::abs(double(x.high)));
  };
  auto fits = [&](double bound) { return bound < double(highestOf(type)) / 2; };
  switch (op) {
  case Op::Min:
  case Op::Max:
    return true;
  case Op::Neg:
  case Op::Add:
  case Op::Sub:
    return fits(size(a) + size(b));
  case Op::Mul:
    return fits(size(a) * size(b));
  case Op::Abs:
    return fits(size(a)) && !mayBeZero(a);
  case Op::FloorDiv:
  case Op::ShiftRight:
    return fits(size(a)) && b.isPoint();
  default:
    return false;
  }
}

Integer reference::apply(Op op, ElementType type, Integer a, Integer b) {
  Integer image = mapCorners(
      a, b, [&](int64_t x, int64_t y) { return applyExactly(op, type, x, y); });
  auto isOnlyEnds = [](Integer x) {
    return uint64_t(x.high) - uint64_t(x.low) <= 1;
  };
  if ((isOnlyEnds(a) && isOnlyEnds(b)) || hasExtremesAtCorners(op, type, a, b))
    return image;
  return forget(type, image).integer();
}

template <typename T>
static Integer compare(Op op, Estimate<T> a, Estimate<T> b) {
  switch (op) {
  case Op::Less:
    return {a.value < b.value, a.high < b.low, a.low < b.high};
  case Op::LessEqual:
    return {a.value <= b.value, a.high <= b.low, a.low <= b.high};
  case Op::Greater:
    return compare(Op::Less, b, a);
  case Op::GreaterEqual:
    return compare(Op::LessEqual, b, a);
  case Op::Equal:
    return {a.value == b.value, a.low == b.high && a.high == b.low,
            a.low <= b.high && b.low <= a.high};
  default:
    Integer equal = compare(Op::Equal, a, b);
    return {!equal.value, !equal.high, !equal.low};
  }
}

static Real roundTo(const FloatFormat &format, Real x) {
  if (isUnbounded(x))
    return unbounded(format.round(x.value));
  return {format.round(x.value), format.round(x.low), format.round(x.high)};
}

static Integer compareFloats(Op op, ElementType type, Real a, Real b) {
  const FloatFormat &format = FloatFormat::of(type);
  Integer result = compare(op, roundTo(format, a), roundTo(format, b));
  return isUnbounded(a) || isUnbounded(b) ? Integer{result.value, 0, 1}
                                          : result;
}

Value reference::apply(Op op, ElementType type, Accuracy accuracy, Value a,
                       Value b) {
  if (isComparison(op))
    return isFloat(type) ? compareFloats(op, type, a.real(), b.real())
                         : compare(op, a.integer(), b.integer());
  if (isFloat(type))
    return apply(op, type, accuracy, a.real(), b.real());
  return apply(op, type, a.integer(), b.integer());
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

static Value castFloat(ElementType to, Real x) {
  if (isFloat(to))
    return roundTo(FloatFormat::of(to), x);
  return mapEnds(x, [to](double end) { return truncateFloat(to, end); });
}

static Value castInteger(ElementType to, Integer x) {
  if (isFloat(to))
    return mapEnds(x, [&format = FloatFormat::of(to)](int64_t end) {
      return format.roundInteger(end);
    });
  if (x.low >= lowestOf(to) && x.high <= highestOf(to))
    return x;
  Value wrapped = Integer::exact(wrapInteger(to, x.value));
  return x.isPoint() ? wrapped : forget(to, wrapped);
}

Value reference::cast(ElementType from, ElementType to, Value x) {
  if (to == ElementType::Bool)
    return apply(Op::NotEqual, from, Accuracy::Full, x, Value::zero());
  if (isFloat(from))
    return castFloat(to, roundTo(FloatFormat::of(from), x.real()));
  return castInteger(to, x.integer());
}
