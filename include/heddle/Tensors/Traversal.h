//===- Traversal.h - Walk strided tensors ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_TRAVERSAL_H
#define HEDDLE_TENSORS_TRAVERSAL_H

#include "heddle/Runtime/Call.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace heddle {

/// The product of \p shape, which must not overflow.
int64_t countElements(std::span<const int64_t> shape);

std::vector<int64_t> rowMajorStrides(std::span<const int64_t> shape);

/// The subscripts of the element that is number \p ordinal in row-major order.
std::vector<int64_t> positionOf(std::span<const int64_t> shape,
                                int64_t ordinal);

char *addressOf(const TensorView &tensor, std::span<const int64_t> position);

/// Bytes between neighbours in the last dimension.
int64_t innerByteStride(const TensorView &tensor);

/// Consecutive elements along the last dimension.
struct ElementRun {
  /// The first element, as subscripts and as its number in row-major order.
  std::span<const int64_t> position;
  int64_t ordinal;
  int64_t count;
};

/// Covers \p shape with runs, and visits them on several threads.
void forEachRun(std::span<const int64_t> shape,
                llvm::function_ref<void(const ElementRun &)> visit);

} // namespace heddle

#endif // HEDDLE_TENSORS_TRAVERSAL_H
