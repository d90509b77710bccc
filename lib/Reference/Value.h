//===- Value.h - Numbers, and what a device may make of them --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_VALUE_H
#define HEDDLE_LIB_REFERENCE_VALUE_H

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace heddle::reference {

/// The reference's value, and an interval around it that holds whatever a
/// correct device computes.
template <typename T>
struct Estimate {
  T value, low, high;

  static Estimate exact(T value) { return {value, value, value}; }
  bool isPoint() const { return low == high; }
};

/// Any integer type, or bool.
using Integer = Estimate<int64_t>;
/// Any float type. NaN ends mean that the device must give NaN too.
using Real = Estimate<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// An estimate that allows every number, and NaN.
inline Real unbounded(double value) { return {value, -infinity, infinity}; }
inline bool isUnbounded(Real x) {
  return x.low == -infinity && x.high == infinity;
}

/// The expression's type says which member is meant.
union Number {
  double real;
  int64_t integer;
};

/// A Real or an Integer.
struct Value {
  Number value, low, high;

  Value() = default;
  explicit Value(Number exact) : value(exact), low(exact), high(exact) {}
  Value(Number value, Number low, Number high)
      : value(value), low(low), high(high) {}
  Value(Real x) : Value({.real = x.value}, {.real = x.low}, {.real = x.high}) {}
  Value(Integer x)
      : Value({.integer = x.value}, {.integer = x.low}, {.integer = x.high}) {}

  /// The same bits in every type.
  static Value zero() { return Integer::exact(0); }

  Real real() const { return {value.real, low.real, high.real}; }
  Integer integer() const { return {value.integer, low.integer, high.integer}; }
  bool isExact() const {
    auto bits = std::bit_cast<Integer>(*this);
    return bits.low == bits.value && bits.high == bits.value;
  }
};

/// An expression's values at consecutive values of one index, each in a lane.
/// Working a batch at a time spreads the cost of walking the tree.
struct Batch {
  static constexpr int capacity = 512;

  enum class Form : uint8_t {
    Uniform, ///< Lane 0 stands for all.
    Ramp,    ///< Exact `i64`s: lane 0 plus `step` for each lane, wrapping.
    Varying,
  };

  Form form;
  /// If so, `low` and `high` may be stale.
  bool exact;
  int64_t step;
  Number value[capacity], low[capacity], high[capacity];

  bool isUniform() const { return form == Form::Uniform; }
  /// Whether lane 0 and `step` describe all lanes.
  bool isLinear() const { return form != Form::Varying && exact; }

  Value at(int lane) const {
    if (form == Form::Ramp)
      return Integer::exact(
          int64_t(uint64_t(value[0].integer) + uint64_t(step) * lane));
    if (isUniform())
      lane = 0;
    return exact ? Value(value[lane])
                 : Value(value[lane], low[lane], high[lane]);
  }

  const Number *lows() const { return exact ? value : low; }
  const Number *highs() const { return exact ? value : high; }

  /// Whether \p count expanded lanes of floats avoid infinities and NaNs.
  bool isFinite(int count) const {
    const Number *lower = lows(), *upper = highs();
    int finite = 0;
    for (int lane = 0; lane < count; ++lane)
      finite += upper[lane].real - lower[lane].real < infinity;
    return finite == count;
  }

  /// Starts a batch whose lanes are then all given by `set`, or all written
  /// to `value`.
  void reset(Form newForm = Form::Varying) {
    form = newForm;
    exact = true;
    step = 0;
  }

  void set(int lane, Value x) {
    value[lane] = x.value;
    low[lane] = x.low;
    high[lane] = x.high;
    exact &= x.isExact();
  }

  void setUniform(Value x) {
    reset(Form::Uniform);
    set(0, x);
  }

  void setRamp(int64_t first, int64_t newStep) {
    reset(Form::Ramp);
    value[0].integer = first;
    step = newStep;
  }

  /// Gives each of \p count lanes its own entry.
  void expand(int count) {
    if (form == Form::Varying)
      return;
    for (int lane = 1; lane < count; ++lane)
      if (exact)
        value[lane] = at(lane).value;
      else
        set(lane, at(0));
    form = Form::Varying;
  }
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_VALUE_H
