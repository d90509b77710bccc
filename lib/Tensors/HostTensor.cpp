//===- HostTensor.cpp - A tensor that owns host memory --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/HostTensor.h"

#include "heddle/Tensors/Text.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>
#include <unistd.h>

using namespace heddle;

int64_t heddle::hostMemoryBytes() {
  static const int64_t bytes =
      int64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

Result<HostTensor> HostTensor::allocate(ElementType type,
                                        std::vector<int64_t> shape) {
  auto fail = [&](const std::string &reason) {
    return Error{"cannot allocate " + formatType(type, shape) + ": " + reason};
  };
  uint64_t bytes = byteSizeOf(type);
  for (int64_t extent : shape) {
    if (extent < 0)
      return fail("a dimension is negative");
    bytes = llvm::SaturatingMultiply(bytes, uint64_t(extent));
  }
  // An overcommitting system would grant this, and kill the process later.
  if (bytes > uint64_t(hostMemoryBytes()))
    return fail("it is larger than the host's memory of " +
                std::to_string(hostMemoryBytes()) + " bytes");

  HostTensor tensor;
  tensor.memory.reset(std::calloc(std::max<uint64_t>(bytes, 1), 1));
  if (!tensor.memory)
    return fail("the host has no room for " + std::to_string(bytes) + " bytes");
  tensor.contents = {tensor.memory.get(), type, shape, rowMajorStrides(shape)};
  return tensor;
}

Result<HostTensor> HostTensor::copyOf(const TensorView &source) {
  Result<HostTensor> copy = allocate(source.type, source.shape);
  if (copy)
    copyElements(source, copy->view());
  return copy;
}

int64_t HostTensor::numElements() const { return countElements(shape()); }

int64_t HostTensor::numBytes() const {
  return numElements() * byteSizeOf(type());
}

void heddle::copyElements(const TensorView &source,
                          const TensorView &destination) {
  int64_t size = byteSizeOf(source.type);
  int64_t fromStride = innerByteStride(source);
  int64_t toStride = innerByteStride(destination);
  forEachRun(source.shape, [&](const ElementRun &run) {
    const char *from = addressOf(source, run.position);
    char *to = addressOf(destination, run.position);
    if (fromStride == size && toStride == size) {
      std::memcpy(to, from, run.count * size);
      return;
    }
    for (int64_t i = 0; i < run.count; ++i)
      std::memcpy(to + i * toStride, from + i * fromStride, size);
  });
}
