//===- Placement.cpp - Tensors with chosen strides ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Placement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;

Status Placement::parse(llvm::StringRef text) {
  for (llvm::StringRef item : llvm::split(text, ',')) {
    auto [word, digits] = item.split(':');
    int64_t number = 0;
    bool isCount = !digits.getAsInteger(10, number) && number >= 0;
    if (item == "row-major" || item == "column-major")
      columnMajor = item == "column-major";
    else if (word == "offset" && isCount)
      offset = number;
    else if (word == "pitch" && isCount)
      pitch = number;
    else if (word == "step" && isCount && number > 0)
      step = number;
    else
      return makeError(
          "'", item.str(),
          "' is not a layout; use row-major, column-major, "
          "offset:N, pitch:N or step:N, where a step is at least 1");
  }
  return {};
}

Result<std::pair<TensorView, int64_t>>
heddle::layOutView(ElementType type, std::vector<int64_t> shape,
                   const Placement &placement) {
  size_t rank = shape.size();
  if (placement.pitch && rank < 2)
    return makeError("a pitch needs two dimensions or more");
  TensorView view = {nullptr, type, std::move(shape),
                     std::vector<int64_t>(rank)};
  int64_t stride = placement.step;
  int64_t span = 1;
  for (size_t level = 0; level < rank; ++level) {
    size_t d = placement.columnMajor ? level : rank - 1 - level;
    if (level == 1 && placement.pitch) {
      if (*placement.pitch < span && !view.isEmpty())
        return makeError("a pitch of ", *placement.pitch,
                         " would overlap rows that span ", span, " elements");
      stride = *placement.pitch;
    }
    view.strides[d] = stride;
    int64_t extent = std::max<int64_t>(view.shape[d], 1);
    if (llvm::MulOverflow(stride, extent, stride))
      return makeError("the layout is too large");
    span += stride - view.strides[d];
  }
  return std::pair(view, view.isEmpty() ? 0 : span);
}

PlacedTensor::PlacedTensor(HostTensor storage, TensorView contents,
                           int64_t offsetBytes)
    : storage(std::move(storage)), contents(std::move(contents)),
      offsetBytes(offsetBytes) {
  this->contents = viewAt(buffer());
}

Result<PlacedTensor> PlacedTensor::allocate(ElementType type,
                                            std::vector<int64_t> shape,
                                            const Placement &placement,
                                            uint8_t filler) {
  auto layout = layOutView(type, std::move(shape), placement);
  if (!layout)
    return layout.error();
  auto &[view, elements] = *layout;
  if (llvm::AddOverflow(elements, placement.offset, elements))
    return makeError("the layout is too large");
  Result<HostTensor> storage = HostTensor::allocate(type, {elements});
  if (!storage)
    return storage.error();
  PlacedTensor tensor(std::move(*storage), std::move(view),
                      placement.offset * byteSizeOf(type));
  std::fill_n(tensor.buffer(), tensor.bufferBytes(), static_cast<char>(filler));
  return tensor;
}

Result<PlacedTensor> PlacedTensor::clone() const {
  Result<HostTensor> copy =
      HostTensor::allocate(storage.type(), storage.shape());
  if (!copy)
    return copy.error();
  PlacedTensor tensor(std::move(*copy), contents, offsetBytes);
  std::copy_n(buffer(), bufferBytes(), tensor.buffer());
  return tensor;
}

TensorView PlacedTensor::viewAt(void *address) const {
  TensorView view = contents;
  view.data = static_cast<char *>(address) + offsetBytes;
  return view;
}

bool PlacedTensor::hasGaps() const {
  return llvm::product_of(contents.shape) != storage.numElements();
}
