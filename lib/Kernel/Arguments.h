//===- Arguments.h - What a C caller passes -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_ARGUMENTS_H
#define HEDDLE_LIB_KERNEL_ARGUMENTS_H

#include "heddle/Runtime/Call.h"
#include "heddle/heddle.h"

namespace heddle {

struct Arguments {
  std::span<const heddle_tensor> tensors;
  std::span<const heddle_size> sizes;
};

/// Checks all that makes \p arguments safe to read, and their types, ranks and
/// devices. Gives the device of the tensors. It allocates only to fail.
Result<int> checkArguments(const Signature &signature, Arguments arguments);

/// Binds the sizes of arguments that have been checked, and validates the call.
Result<Call> makeCall(const Signature &signature, Arguments arguments);

/// The extents of all the results, one after another.
Result<std::vector<int64_t>> findResultShapes(const Signature &signature,
                                              Arguments inputs);

/// Of a row-major tensor, in elements.
std::vector<int64_t> denseStrides(std::span<const int64_t> shape);

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_ARGUMENTS_H
