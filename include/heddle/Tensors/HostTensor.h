//===- HostTensor.h - A tensor that owns host memory ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_HOSTTENSOR_H
#define HEDDLE_TENSORS_HOSTTENSOR_H

#include "heddle/Runtime/Call.h"

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace heddle {

/// A dense, row-major tensor in host memory.
class HostTensor {
public:
  /// A tensor of zeros, or an error if the shape is negative or too large.
  static Result<HostTensor> allocate(ElementType type,
                                     std::vector<int64_t> shape);
  /// A dense copy of \p source, which may have any strides.
  static Result<HostTensor> copyOf(const TensorView &source);

  /// Stays valid when the tensor is moved.
  const TensorView &view() const { return contents; }
  void *data() const { return contents.data; }
  ElementType type() const { return contents.type; }
  const std::vector<int64_t> &shape() const { return contents.shape; }
  int64_t numElements() const;
  int64_t numBytes() const;

private:
  struct Free {
    void operator()(void *memory) const { std::free(memory); }
  };

  HostTensor() = default;

  std::unique_ptr<void, Free> memory;
  TensorView contents;
};

/// The physical memory, which no one allocation may exceed.
int64_t hostMemoryBytes();

/// Copies between views of one type and shape that do not overlap.
void copyElements(const TensorView &source, const TensorView &destination);

} // namespace heddle

#endif // HEDDLE_TENSORS_HOSTTENSOR_H
