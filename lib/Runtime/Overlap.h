//===- Overlap.h - Whether views share memory -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_OVERLAP_H
#define HEDDLE_LIB_RUNTIME_OVERLAP_H

#include "heddle/Runtime/Call.h"

namespace heddle {

/// Leaves room to add a few addresses and spans without overflow.
constexpr int64_t addressLimit = int64_t(1) << 60;

/// Whether all of \p view lies within the address space. The functions below
/// need this to hold.
bool isAddressable(const TensorView &view);

struct ByteRange {
  int64_t first;
  int64_t last;
};

/// The addresses between which \p view, which is not empty, lies.
ByteRange rangeOf(const TensorView &view);

/// Whether \p a and \p b hold the same elements at the same positions.
bool isSameView(const TensorView &a, const TensorView &b);

/// False only if no byte belongs to both views. Interleaved views, such as two
/// groups of columns of one matrix, are told apart.
bool mayOverlap(const TensorView &a, const TensorView &b);

/// False only if every element has its own address.
bool mayOverlapItself(const TensorView &view);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_OVERLAP_H
