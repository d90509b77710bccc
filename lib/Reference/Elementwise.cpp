//===- Elementwise.cpp - Operators on batches -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What is common inside a reduction gets a loop that vectorises. The rest goes
// through Arithmetic.h, one lane at a time.
//
//===----------------------------------------------------------------------===//

#include "Elementwise.h"

#include <functional>

using namespace heddle;
using namespace heddle::reference;
using ast::Op;

template <typename Function>
static void fillLanes(int count, Batch &out, Function valueOf) {
  out.reset();
  for (int lane = 0; lane < count; ++lane)
    out.set(lane, valueOf(lane));
}

/// Keeps affine subscripts as ramps, which a read turns into one strided load.
static bool applyToRamps(Op op, const Batch &a, const Batch &b, Batch &out) {
  auto apply = [op](int64_t x, int64_t y) {
    return applyExactly(op, ElementType::I64, x, y);
  };
  int64_t x = a.value[0].integer, y = b.value[0].integer;
  if (op == Op::Add || op == Op::Sub || op == Op::Neg)
    out.setRamp(apply(x, y), apply(a.step, b.step));
  else if (op == Op::Mul && (a.isUniform() || b.isUniform()))
    out.setRamp(apply(x, y),
                a.isUniform() ? apply(x, b.step) : apply(a.step, y));
  else
    return false;
  return true;
}

/// Adds, subtracts or multiplies. Returns false if the general rules must.
template <typename Function>
static bool applyBasic(Function function, ElementType type, Accuracy accuracy,
                       Batch &a, Batch &b, int count, Batch &out) {
  a.expand(count);
  b.expand(count);
  if (accuracy == Accuracy::Untracked) {
    out.reset();
    for (int lane = 0; lane < count; ++lane)
      out.value[lane].real = function(a.value[lane].real, b.value[lane].real);
    return true;
  }
  if (type != ElementType::F32 || !a.isFinite(count) || !b.isFinite(count))
    return false;
  const Number *aLow = a.lows(), *aHigh = a.highs();
  const Number *bLow = b.lows(), *bHigh = b.highs();
  fillLanes(count, out, [&](int lane) {
    double w = function(aLow[lane].real, bLow[lane].real);
    double x = function(aLow[lane].real, bHigh[lane].real);
    double y = function(aHigh[lane].real, bLow[lane].real);
    double z = function(aHigh[lane].real, bHigh[lane].real);
    return includingF32({function(a.value[lane].real, b.value[lane].real),
                         std::min(std::min(w, x), std::min(y, z)),
                         std::max(std::max(w, x), std::max(y, z))});
  });
  return true;
}

static void applyToFloats(Op op, ElementType type, Accuracy accuracy, Batch &a,
                          Batch &b, int count, Batch &out) {
  auto tryBasic = [&](Op basic, auto function) {
    return op == basic &&
           applyBasic(function, type, accuracy, a, b, count, out);
  };
  if (tryBasic(Op::Add, std::plus()) || tryBasic(Op::Sub, std::minus()) ||
      tryBasic(Op::Mul, std::multiplies()))
    return;
  fillLanes(count, out, [&](int lane) {
    return apply(op, type, accuracy, a.at(lane).real(), b.at(lane).real());
  });
}

void reference::applyToBatch(Op op, ElementType type, Accuracy accuracy,
                             Batch &a, Batch &b, int count, Batch &out) {
  auto general = [&](int lane) {
    return apply(op, type, accuracy, a.at(lane), b.at(lane));
  };
  if (a.isUniform() && b.isUniform())
    return out.setUniform(general(0));
  if (type == ElementType::I64 && a.isLinear() && b.isLinear() &&
      applyToRamps(op, a, b, out))
    return;
  if (isComparison(op) || (!isFloat(type) && !(a.exact && b.exact)))
    return fillLanes(count, out, general);
  if (isFloat(type))
    return applyToFloats(op, type, accuracy, a, b, count, out);
  fillLanes(count, out, [&](int lane) {
    return Integer::exact(applyExactly(op, type, a.at(lane).value.integer,
                                       b.at(lane).value.integer));
  });
}

/// Rounds floats to the \p nearest of a format, which a device matches.
template <typename Nearest>
static void roundLanes(const Batch &x, int count, Batch &out, Nearest nearest) {
  count = x.isUniform() ? 1 : count;
  auto roundAll = [&](const Number *from, Number *to) {
    for (int lane = 0; lane < count; ++lane)
      to[lane].real = nearest(from[lane].real);
  };
  out.reset(x.form);
  roundAll(x.value, out.value);
  if (x.exact)
    return;
  out.exact = false;
  roundAll(x.low, out.low);
  roundAll(x.high, out.high);
}

/// Rounds f32 to \p format, where a device may go as far down as \p lowest, and
/// as far up as its mirror image.
template <typename Lowest>
static void roundLoosely(FloatFormat format, const Batch &x, int count,
                         Batch &out, Lowest lowest) {
  count = x.isUniform() ? 1 : count;
  const Number *low = x.lows(), *high = x.highs();
  out.reset(x.form);
  out.exact = false;
  for (int lane = 0; lane < count; ++lane)
    out.value[lane].real = format.round(float(x.value[lane].real));
  for (int lane = 0; lane < count; ++lane)
    out.low[lane].real = lowest(float(low[lane].real));
  for (int lane = 0; lane < count; ++lane)
    out.high[lane].real = -lowest(-float(high[lane].real));
}

void reference::castBatch(ElementType from, ElementType to, const Batch &x,
                          int count, Batch &out) {
  if (x.isUniform())
    return out.setUniform(cast(from, to, x.at(0)));
  if (isFloat(to)) {
    FloatFormat format = FloatFormat::of(to);
    if (from == ElementType::F32 && (x.exact || !format.saturates))
      return roundLanes(x, count, out, [format](double value) {
        return format.round(float(value));
      });
    if (!isFloat(from) && x.exact)
      return fillLanes(count, out, [&](int lane) {
        return Real::exact(format.roundInteger(x.at(lane).value.integer));
      });
  }
  fillLanes(count, out, [&](int lane) { return cast(from, to, x.at(lane)); });
}

void reference::castToTf32(bool mayTruncate, const Batch &x, int count,
                           Batch &out) {
  FloatFormat format = FloatFormat::tf32();
  if (!mayTruncate)
    return roundLanes(x, count, out, [format](double value) {
      return format.round(float(value));
    });
  roundLoosely(format, x, count, out, [format](double end) {
    double nearest = format.round(end), spacing = format.spacingAt(end);
    double below = std::min(nearest - spacing, format.largest);
    // Truncation lowers a positive number, and a tie may go away from zero.
    double reach = end > 0 ? std::numeric_limits<double>::min() : spacing / 2;
    return nearest - end >= reach ? below : nearest;
  });
}

void reference::castRescaled(FloatFormat format, bool mayTruncate,
                             const Batch &x, int count, Batch &out) {
  double relative =
      FloatFormat::powerOfTwo(-format.fractionBits - (mayTruncate ? 0 : 1));
  double subnormal = std::max(format.spacingAt(0), 0x1p-126);
  roundLoosely(format, x, count, out, [=](double end) {
    double lowered = end * (1 - std::copysign(relative, end));
    return std::min(lowered - (end == 0 ? 0 : subnormal), format.round(end));
  });
}
