//===- Placement.h - Tensors with chosen strides --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_PLACEMENT_H
#define HEDDLE_DRIVER_PLACEMENT_H

#include "heddle/Tensors/HostTensor.h"

#include "llvm/ADT/StringRef.h"

namespace heddle {

/// How a tensor lies in its buffer. Numbers count elements.
struct Placement {
  /// Whether the first dimension is the innermost, rather than the last.
  bool columnMajor = false;
  /// Before the first element.
  int64_t offset = 0;
  /// The stride of the innermost dimension.
  int64_t step = 1;
  /// The stride of the next one, unless it is dense.
  std::optional<int64_t> pitch;

  /// Applies a list such as `column-major,offset:1,pitch:1185`.
  Status parse(llvm::StringRef text);
};

/// A host tensor in a buffer that ends with its last element, and that is
/// copied to and from a device whole.
class PlacedTensor {
public:
  /// Every byte of the buffer starts as \p filler.
  static Result<PlacedTensor> allocate(ElementType type,
                                       std::vector<int64_t> shape,
                                       const Placement &placement,
                                       uint8_t filler);
  Result<PlacedTensor> clone() const;

  const TensorView &view() const { return contents; }
  /// The same tensor in a copy of the buffer at \p address.
  TensorView viewAt(void *address) const;

  char *buffer() const { return static_cast<char *>(storage.data()); }
  int64_t bufferBytes() const { return storage.numBytes(); }
  /// Whether some of the buffer belongs to no element.
  bool hasGaps() const;

private:
  PlacedTensor(HostTensor storage, TensorView contents, int64_t offsetBytes);

  HostTensor storage;
  TensorView contents;
  int64_t offsetBytes;
};

/// A view of \p shape at a null address, and the elements that it spans.
Result<std::pair<TensorView, int64_t>> layOutView(ElementType type,
                                                  std::vector<int64_t> shape,
                                                  const Placement &placement);

} // namespace heddle

#endif // HEDDLE_DRIVER_PLACEMENT_H
