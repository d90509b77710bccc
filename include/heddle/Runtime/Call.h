//===- Call.h - The arguments of one kernel call --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_CALL_H
#define HEDDLE_RUNTIME_CALL_H

#include "heddle/Runtime/Error.h"
#include "heddle/Runtime/Signature.h"

#include <map>

namespace heddle {

/// A tensor in memory that someone else owns, on the host or on a device. A
/// scalar argument is a view of rank 0 in host memory.
struct TensorView {
  void *data = nullptr;
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  /// In elements.
  std::vector<int64_t> strides;

  bool isEmpty() const;
  /// Whether the stride of \p dimension ever goes into an address.
  bool usesStride(size_t dimension) const;
};

struct Call {
  /// In the order of Signature::sizes.
  std::vector<int64_t> sizes;
  /// In the order of Signature::parameters.
  std::vector<TensorView> arguments;
};

/// Sizes that the caller gives by name, as `-D` does.
using NamedSizes = std::map<std::string, int64_t, std::less<>>;

/// The sizes in \p given, in the order of Signature::sizes. An unknown name or
/// a negative value is an error.
Result<std::vector<std::optional<int64_t>>>
lookUpSizes(const Signature &signature, const NamedSizes &given);

/// Refuses a failed requirement and a negative dimension, as far as the sizes
/// that are known decide them.
Status checkSizes(const Signature &signature,
                  std::span<const std::optional<int64_t>> sizes);

/// Finds every size from \p given and from the shapes that are known (one
/// entry a parameter), and checks those shapes and the requirements.
Result<std::vector<int64_t>>
bindSizes(const Signature &signature, const NamedSizes &given,
          std::span<const std::optional<std::vector<int64_t>>> shapes);

std::vector<int64_t> shapeOf(const Parameter &parameter,
                             std::span<const int64_t> sizes);

/// Refuses a wrong type, rank or size, a failed requirement, and an overlap
/// that the kernel does not allow.
Status validateCall(const Signature &signature, const Call &call);

} // namespace heddle

#endif // HEDDLE_RUNTIME_CALL_H
