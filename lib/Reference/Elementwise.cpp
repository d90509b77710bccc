//===- Elementwise.cpp - Operators on batches -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Elementwise.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Op;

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

template <typename Function>
static void zipBatches(const Batch &a, const Batch &b, int count, Batch &out,
                       Function function) {
  out.reset();
  for (int lane = 0; lane < count; ++lane)
    out.set(lane, function(a.at(lane), b.at(lane)));
}

void reference::applyToBatch(Op op, ElementType type, Accuracy accuracy,
                             const Batch &a, const Batch &b, int count,
                             Batch &out) {
  auto general = [&](Value x, Value y) {
    return apply(op, type, accuracy, x, y);
  };
  if (a.isUniform() && b.isUniform())
    return out.setUniform(general(a.at(0), b.at(0)));
  if (type == ElementType::I64 && a.isLinear() && b.isLinear() &&
      applyToRamps(op, a, b, out))
    return;
  if (isComparison(op) || (!isFloat(type) && !(a.exact && b.exact)))
    return zipBatches(a, b, count, out, general);
  if (isFloat(type))
    return zipBatches(a, b, count, out, [&](Value x, Value y) {
      return apply(op, type, accuracy, x.real(), y.real());
    });
  zipBatches(a, b, count, out, [&](Value x, Value y) {
    return Integer::exact(
        applyExactly(op, type, x.value.integer, y.value.integer));
  });
}

void reference::castBatch(ElementType from, ElementType to, const Batch &x,
                          int count, Batch &out) {
  if (!isFloat(to) || !x.exact || x.form != Batch::Form::Varying)
    return mapBatch(x, count, out,
                    [&](Value value) { return cast(from, to, value); });

  // A contraction's operands are often cast, so this case is worth vectorising.
  FloatFormat format = FloatFormat::of(to);
  out.reset();
  if (!isFloat(from)) {
    for (int lane = 0; lane < count; ++lane)
      out.value[lane].real = format.roundInteger(x.value[lane].integer);
    return;
  }
  FloatFormat computeFormat = FloatFormat::of(from);
  for (int lane = 0; lane < count; ++lane)
    out.value[lane].real =
        format.round(computeFormat.round(x.value[lane].real));
}
