//===- Scratch.h - An array that is usually on the stack ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_SCRATCH_H
#define HEDDLE_LIB_KERNEL_SCRATCH_H

#include <array>
#include <cstddef>
#include <memory>

namespace heddle {

/// Uninitialised elements, which are on the heap only past \p Usual of them.
template <typename T, size_t Usual>
class Scratch {
public:
  explicit Scratch(size_t size)
      : heap(size > Usual ? std::make_unique<T[]>(size) : nullptr) {}

  T *data() { return heap ? heap.get() : stack.data(); }
  T &operator[](size_t index) { return data()[index]; }

private:
  std::array<T, Usual> stack;
  std::unique_ptr<T[]> heap;
};

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_SCRATCH_H
