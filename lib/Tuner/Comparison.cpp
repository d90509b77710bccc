//===- Comparison.cpp - Whether two schedules' results agree --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"

#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace heddle;

/// Visits the offset in bytes of each element, in row-major order, until
/// \p visit gives false. Gives the number of elements that passed.
template <typename Visit>
static int64_t forEachOffset(const TensorView &view, Visit visit) {
  int64_t total = countElements(view.shape);
  int64_t length = view.shape.empty() ? 1 : view.shape.back();
  int64_t stride = innerByteStride(view);
  for (int64_t row = 0; row < total; row += length) {
    int64_t first = addressOf(view, positionOf(view.shape, row)) -
                    static_cast<char *>(view.data);
    for (int64_t i = 0; i < length; ++i)
      if (!visit(first + i * stride))
        return row + i;
  }
  return total;
}

/// A sum's error follows its terms and not its value, which may cancel. The
/// mean magnitude of the finite results stands in for the terms.
static double findNoise(const TensorView &expected) {
  double sum = 0, count = 0;
  forEachOffset(expected, [&](int64_t offset) {
    auto value = loadElement<double>(
        expected.type, static_cast<char *>(expected.data) + offset);
    if (std::isfinite(value) && value != 0) {
      sum += std::abs(value);
      ++count;
    }
    return true;
  });
  int64_t bytes = byteSizeOf(expected.type);
  return sum / std::max(count, 1.0) *
         (bytes == 8   ? 0x1p-20
          : bytes == 4 ? 0x1p-10
                       : 0x1p-7);
}

Status heddle::compareResults(const std::string &name,
                              const TensorView &expected,
                              const TensorView &actual) {
  ElementType type = expected.type;
  int64_t bytes = byteSizeOf(type);
  std::optional<double> noise;
  const char *want = nullptr, *got = nullptr;
  int64_t passed = forEachOffset(expected, [&](int64_t offset) {
    want = static_cast<char *>(expected.data) + offset;
    got = static_cast<char *>(actual.data) + offset;
    if (std::memcmp(want, got, bytes) == 0)
      return true;
    if (!isFloat(type) || isPoison(type, got))
      return false;
    auto a = loadElement<double>(type, want),
         b = loadElement<double>(type, got);
    if (!std::isfinite(a) || !std::isfinite(b))
      return std::isnan(a) && std::isnan(b);
    if (!noise)
      noise = findNoise(expected);
    double rounding = 2 * FloatFormat::of(type).spacingAt(std::abs(a));
    return std::abs(a - b) <=
           *noise + std::max(rounding, bytes == 4 ? 0x1p-14 * std::abs(a) : 0);
  });
  if (passed == countElements(expected.shape))
    return {};

  std::vector<int64_t> position = positionOf(expected.shape, passed);
  std::string element =
      llvm::formatv("{0}[{1:$[, ]}]", name,
                    llvm::make_range(position.begin(), position.end()));
  if (isPoison(type, got))
    return makeError(element, " was never written");
  auto spell = [&](const char *value) {
    return isFloat(type)
               ? llvm::formatv("{0:E6}", loadElement<double>(type, value)).str()
               : concat(loadElement<int64_t>(type, value));
  };
  return makeError(element, " is ", spell(got),
                   ", but the untuned kernel gives ", spell(want));
}
