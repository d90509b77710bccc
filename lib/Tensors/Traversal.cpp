//===- Traversal.cpp - Walk strided tensors -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Traversal.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Parallel.h"

#include <algorithm>
#include <numeric>

using namespace heddle;

int64_t heddle::countElements(std::span<const int64_t> shape) {
  if (std::ranges::count(shape, 0))
    return 0;
  return std::accumulate(shape.begin(), shape.end(), int64_t(1),
                         std::multiplies<>());
}

std::vector<int64_t> heddle::rowMajorStrides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size());
  // Unsigned, because the other extents of an empty tensor may be any size.
  uint64_t stride = 1;
  for (size_t d = shape.size(); d-- > 0;) {
    strides[d] = int64_t(stride);
    stride *= std::max<int64_t>(shape[d], 1);
  }
  return strides;
}

std::vector<int64_t> heddle::positionOf(std::span<const int64_t> shape,
                                        int64_t ordinal) {
  std::vector<int64_t> position(shape.size());
  for (size_t d = shape.size(); d-- > 0; ordinal /= shape[d])
    position[d] = ordinal % shape[d];
  return position;
}

char *heddle::addressOf(const TensorView &tensor,
                        std::span<const int64_t> position) {
  int64_t offset = std::inner_product(position.begin(), position.end(),
                                      tensor.strides.begin(), int64_t(0));
  return static_cast<char *>(tensor.data) + offset * byteSizeOf(tensor.type);
}

int64_t heddle::innerByteStride(const TensorView &tensor) {
  return byteSizeOf(tensor.type) *
         (tensor.strides.empty() ? 1 : tensor.strides.back());
}

void heddle::forEachRun(std::span<const int64_t> shape,
                        llvm::function_ref<void(const ElementRun &)> visit) {
  if (shape.empty())
    return visit({{}, 0, 1});

  constexpr int64_t taskSize = 1 << 16;
  int64_t total = countElements(shape);
  llvm::parallelFor(0, llvm::divideCeil(total, taskSize), [&](size_t task) {
    int64_t ordinal = int64_t(task) * taskSize;
    int64_t end = std::min(total, ordinal + taskSize);
    std::vector<int64_t> position = positionOf(shape, ordinal);
    while (ordinal < end) {
      int64_t count = std::min(end - ordinal, shape.back() - position.back());
      visit({position, ordinal, count});
      ordinal += count;
      position.back() = 0;
      for (size_t d = shape.size() - 1; d-- > 0 && ++position[d] == shape[d];)
        position[d] = 0;
    }
  });
}
