//===- Scalars.cpp - Python numbers as elements ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"

#include "heddle/heddle.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace heddle::python {
namespace {

struct FloatFormat {
  int fractionBits, lowestExponent;
  /// `overflow` is infinity, or the highest value of a type that saturates.
  uint16_t overflow, nan, sign;
};

FloatFormat formatOf(int32_t type) {
  switch (type) {
  case HEDDLE_F16:
    return {10, -14, 0x7c00, 0x7e00, 0x8000};
  case HEDDLE_BF16:
    return {7, -126, 0x7f80, 0x7fc0, 0x8000};
  case HEDDLE_F8E4M3:
    return {3, -6, 0x7e, 0x7f, 0x80};
  default:
    return {2, -14, 0x7b, 0x7e, 0x80};
  }
}

std::optional<uint64_t> floatBits(PyObject *number, int32_t type) {
  double value = PyFloat_AsDouble(number);
  if (PyErr_Occurred())
    return std::nullopt;
  if (type == HEDDLE_F64)
    return std::bit_cast<uint64_t>(value);
  if (type == HEDDLE_F32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  return narrowFloat(value, type);
}

std::optional<uint64_t> integerBits(PyObject *number, int32_t type) {
  if (!PyLong_Check(number))
    return std::nullopt;
  int64_t value = PyLong_AsLongLong(number);
  bool fits = type == HEDDLE_I32    ? std::in_range<int32_t>(value)
              : type == HEDDLE_I8   ? std::in_range<int8_t>(value)
              : type == HEDDLE_U8   ? std::in_range<uint8_t>(value)
              : type == HEDDLE_BOOL ? value == 0 || value == 1
                                    : true;
  if (!fits || PyErr_Occurred())
    return std::nullopt;
  return value;
}

} // namespace

uint16_t narrowFloat(double value, int32_t type) {
  FloatFormat format = formatOf(type);
  if (std::isnan(value))
    return format.nan;
  uint16_t sign = std::signbit(value) ? format.sign : 0;
  if (std::isinf(value))
    return sign | format.overflow;
  int exponent = std::max(std::ilogb(value), format.lowestExponent);
  // The significand's leading one, and any carry, add to the exponent's field.
  int significand = static_cast<int>(std::nearbyint(
      std::ldexp(std::abs(value), format.fractionBits - exponent)));
  int bits =
      ((exponent - format.lowestExponent) << format.fractionBits) + significand;
  return sign | std::min<int>(bits, format.overflow);
}

std::optional<uint64_t> scalarBits(PyObject *number, int32_t type) {
  if (!PyFloat_Check(number) && !PyLong_Check(number))
    return std::nullopt;
  std::optional<uint64_t> bits = type <= HEDDLE_F8E5M2
                                     ? floatBits(number, type)
                                     : integerBits(number, type);
  if (!bits)
    PyErr_Clear();
  return bits;
}

} // namespace heddle::python
