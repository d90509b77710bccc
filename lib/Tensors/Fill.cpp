//===- Fill.cpp - Random inputs and poisoned outputs ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Fill.h"

#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Traversal.h"

#include <cstring>

using namespace heddle;

/// SplitMix64's output function.
static uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

uint64_t heddle::randomBits(uint64_t seed, uint64_t counter) {
  constexpr uint64_t increment = 0x9e3779b97f4a7c15;
  return scramble(scramble(seed + increment) + counter * increment);
}

static void storeRandom(ElementType type, void *element, uint64_t bits) {
  switch (type) {
  case ElementType::I64:
  case ElementType::I32:
    return storeElement(type, element, int64_t(bits % 8));
  case ElementType::I8:
    return storeElement(type, element, int64_t(bits % 16) - 8);
  case ElementType::U8:
    return storeElement(type, element, int64_t(bits % 16));
  case ElementType::Bool:
    return storeElement(type, element, int64_t(bits % 2));
  default:
    return storeElement(type, element, double(int64_t(bits)) * 0x1p-63);
  }
}

void heddle::fillRandom(const TensorView &tensor, uint64_t seed) {
  int64_t stride = innerByteStride(tensor);
  forEachRun(tensor.shape, [&](const ElementRun &run) {
    char *first = addressOf(tensor, run.position);
    for (int64_t i = 0; i < run.count; ++i)
      storeRandom(tensor.type, first + i * stride,
                  randomBits(seed, run.ordinal + i));
  });
}

uint8_t heddle::poisonByte(ElementType type) {
  // All ones is a NaN in every float type, but the common -1 in an integer.
  return isFloat(type) ? 0xff : 0xa5;
}

void heddle::poison(const TensorView &tensor) {
  int64_t size = byteSizeOf(tensor.type);
  int64_t stride = innerByteStride(tensor);
  uint8_t byte = poisonByte(tensor.type);
  forEachRun(tensor.shape, [&](const ElementRun &run) {
    char *first = addressOf(tensor, run.position);
    if (stride == size) {
      std::memset(first, byte, run.count * size);
      return;
    }
    for (int64_t i = 0; i < run.count; ++i)
      std::memset(first + i * stride, byte, size);
  });
}

bool heddle::isPoison(ElementType type, const void *element) {
  const auto *bytes = static_cast<const uint8_t *>(element);
  return std::all_of(bytes, bytes + byteSizeOf(type),
                     [&](uint8_t byte) { return byte == poisonByte(type); });
}
