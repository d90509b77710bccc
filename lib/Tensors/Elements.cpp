//===- Elements.cpp - Read, round and write elements ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Elements.h"

#include "llvm/Support/ErrorHandling.h"

#include <cstring>
#include <functional>
#include <vector>

using namespace heddle;

const FloatFormat &FloatFormat::of(ElementType type) {
  static constexpr FloatFormat f64{52, -1022, 0x1.fffffffffffffp1023};
  static constexpr FloatFormat f32{23, -126, 0x1.fffffep127};
  static constexpr FloatFormat f16{10, -14, 65504};
  static constexpr FloatFormat bf16{7, -126, 0x1.fep127};
  static constexpr FloatFormat f8e4m3{3, -6, 448, /*saturates=*/true};
  static constexpr FloatFormat f8e5m2{2, -14, 57344, /*saturates=*/true};
  switch (type) {
  case ElementType::F64:
    return f64;
  case ElementType::F32:
    return f32;
  case ElementType::F16:
    return f16;
  case ElementType::BF16:
    return bf16;
  case ElementType::F8E4M3:
    return f8e4m3;
  case ElementType::F8E5M2:
    return f8e5m2;
  default:
    llvm_unreachable("not a float type");
  }
}

const FloatFormat &FloatFormat::tf32() {
  static constexpr FloatFormat format{10, -126, 0x1.ffcp127};
  return format;
}

double FloatFormat::roundInteger(int64_t value) const {
  constexpr int64_t exactLimit = int64_t(1) << 53;
  constexpr int64_t lowBits = 0x7ff;
  bool isExact = -exactLimit <= value && value <= exactLimit;
  // One sticky bit stands for the bits that a double may drop.
  if (!isExact && fractionBits < 52 && (value & lowBits))
    value = (value & ~lowBits) | (lowBits + 1);
  return round(double(value));
}

int64_t heddle::highestOf(ElementType type) {
  switch (type) {
  case ElementType::I64:
    return INT64_MAX;
  case ElementType::I32:
    return INT32_MAX;
  case ElementType::I8:
    return INT8_MAX;
  case ElementType::U8:
    return UINT8_MAX;
  case ElementType::Bool:
    return 1;
  default:
    llvm_unreachable("not an integer type");
  }
}

int64_t heddle::lowestOf(ElementType type) {
  bool isUnsigned = type == ElementType::U8 || type == ElementType::Bool;
  return isUnsigned ? 0 : -highestOf(type) - 1;
}

int64_t heddle::wrapInteger(ElementType type, int64_t value) {
  switch (type) {
  case ElementType::I32:
    return int32_t(value);
  case ElementType::I8:
    return int8_t(value);
  case ElementType::U8:
    return uint8_t(value);
  case ElementType::Bool:
    return value != 0;
  default:
    return value;
  }
}

int64_t heddle::truncateFloat(ElementType type, double value) {
  if (type == ElementType::Bool)
    return value != 0;
  if (std::isnan(value))
    return 0;
  if (value <= double(lowestOf(type)))
    return lowestOf(type);
  if (value >= double(highestOf(type)))
    return highestOf(type);
  return int64_t(value);
}

/// The bits of a finite, non-negative value that \p format holds.
static uint32_t encodeMagnitude(const FloatFormat &format, double magnitude) {
  int exponent = std::max(int(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023,
                          format.minExponent);
  // A normal number's leading bit carries into the exponent field.
  return (uint32_t(exponent - format.minExponent) << format.fractionBits) +
         uint32_t(magnitude *
                  FloatFormat::powerOfTwo(format.fractionBits - exponent));
}

template <typename Bits>
static Bits encode(ElementType type, double value) {
  constexpr Bits signBit = Bits(1) << (8 * sizeof(Bits) - 1);
  if (std::isnan(value))
    return signBit - 1;
  const FloatFormat &format = FloatFormat::of(type);
  double magnitude = format.round(std::abs(value));
  Bits bits = std::isinf(magnitude)
                  ? encodeMagnitude(format, format.largest) + 1
                  : encodeMagnitude(format, magnitude);
  return std::signbit(value) ? bits | signBit : bits;
}

/// The value of every bit pattern of a narrow float type.
static std::vector<float> tabulate(ElementType type) {
  const FloatFormat &format = FloatFormat::of(type);
  size_t signBit = size_t(1) << (8 * byteSizeOf(type) - 1);
  std::vector<float> table(2 * signBit, NAN);
  auto define = [&](size_t bits, double value) {
    table[bits] = float(value);
    table[bits | signBit] = float(-value);
  };
  size_t bits = 0;
  for (double value = 0; value <= format.largest;
       value += format.spacingAt(value))
    define(bits++, value);
  if (type != ElementType::F8E4M3)
    define(bits, INFINITY);
  return table;
}

template <typename Stored, typename T, typename Decode>
static void loadAs(const void *first, int64_t stride, int64_t count, T *values,
                   Decode decode) {
  const auto *bytes = static_cast<const char *>(first);
  auto loadEvery = [&](int64_t step) {
    for (int64_t i = 0; i < count; ++i) {
      Stored stored;
      std::memcpy(&stored, bytes + i * step * int64_t(sizeof stored),
                  sizeof stored);
      values[i] = T(decode(stored));
    }
  };
  // A constant step lets the compiler vectorise.
  if (stride == 1)
    loadEvery(1);
  else
    loadEvery(stride);
}

template <ElementType Type, typename Bits>
static void loadByTable(const void *first, int64_t stride, int64_t count,
                        double *values) {
  static const std::vector<float> table = tabulate(Type);
  loadAs<Bits>(first, stride, count, values,
               [entries = table.data()](Bits bits) { return entries[bits]; });
}

template <typename T>
static void loadIntegers(ElementType type, const void *first, int64_t stride,
                         int64_t count, T *values) {
  switch (type) {
  case ElementType::I64:
    return loadAs<int64_t>(first, stride, count, values, std::identity());
  case ElementType::I32:
    return loadAs<int32_t>(first, stride, count, values, std::identity());
  case ElementType::I8:
    return loadAs<int8_t>(first, stride, count, values, std::identity());
  case ElementType::U8:
    return loadAs<uint8_t>(first, stride, count, values, std::identity());
  case ElementType::Bool:
    return loadAs<uint8_t>(first, stride, count, values,
                           [](uint8_t byte) { return byte != 0; });
  default:
    llvm_unreachable("not an integer type");
  }
}

void heddle::loadElements(ElementType type, const void *first, int64_t stride,
                          int64_t count, int64_t *values) {
  loadIntegers(type, first, stride, count, values);
}

void heddle::loadElements(ElementType type, const void *first, int64_t stride,
                          int64_t count, double *values) {
  using enum ElementType;
  switch (type) {
  case F64:
    return loadAs<double>(first, stride, count, values, std::identity());
  case F32:
    return loadAs<float>(first, stride, count, values, std::identity());
  case BF16:
    return loadAs<uint16_t>(first, stride, count, values, [](uint32_t bits) {
      return std::bit_cast<float>(bits << 16);
    });
  case F16:
    return loadByTable<F16, uint16_t>(first, stride, count, values);
  case F8E4M3:
    return loadByTable<F8E4M3, uint8_t>(first, stride, count, values);
  case F8E5M2:
    return loadByTable<F8E5M2, uint8_t>(first, stride, count, values);
  default:
    return loadIntegers(type, first, stride, count, values);
  }
}

template <typename Stored>
static void storeAs(void *element, Stored stored) {
  std::memcpy(element, &stored, sizeof stored);
}

void heddle::storeElement(ElementType type, void *element, double value) {
  switch (type) {
  case ElementType::F64:
    return storeAs(element, value);
  case ElementType::F32:
    return storeAs(element, float(value));
  case ElementType::F16:
  case ElementType::BF16:
    return storeAs(element, encode<uint16_t>(type, value));
  case ElementType::F8E4M3:
  case ElementType::F8E5M2:
    return storeAs(element, encode<uint8_t>(type, value));
  default:
    return storeElement(type, element, truncateFloat(type, value));
  }
}

void heddle::storeElement(ElementType type, void *element, int64_t value) {
  switch (type) {
  case ElementType::I64:
    return storeAs(element, value);
  case ElementType::I32:
    return storeAs(element, int32_t(value));
  case ElementType::I8:
  case ElementType::U8:
  case ElementType::Bool:
    return storeAs(element, uint8_t(wrapInteger(type, value)));
  default:
    return storeElement(type, element,
                        FloatFormat::of(type).roundInteger(value));
  }
}

void heddle::convertElement(ElementType type, void *element, double value) {
  if (type == ElementType::F8E5M2 && std::isinf(value))
    return storeAs<uint8_t>(element, value < 0 ? 0xfc : 0x7c);
  storeElement(type, element, value);
}
