//===- Text.cpp - Tensors and scalars as text -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Text.h"

#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

#include <charconv>

using namespace heddle;

template <typename T>
static std::errc parseNumber(llvm::StringRef text, T &value) {
  if (!text.starts_with("+-"))
    text.consume_front("+");
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return end == text.end() ? error : std::errc::invalid_argument;
}

static std::errc parseFloat(llvm::StringRef text, ElementType type,
                            void *element) {
  double value = 0;
  if (std::errc error = parseNumber(text, value); error != std::errc())
    return error;
  FloatFormat format = FloatFormat::of(type);
  format.saturates = false;
  bool hasInfinity = type != ElementType::F8E4M3;
  if (std::isinf(format.round(value)) && !(std::isinf(value) && hasInfinity))
    return std::errc::result_out_of_range;
  convertElement(type, element, value);
  return {};
}

static std::errc parseInteger(llvm::StringRef text, ElementType type,
                              void *element) {
  int64_t value = 0;
  if (type == ElementType::Bool && (text == "true" || text == "false"))
    value = text == "true";
  else if (std::errc error = parseNumber(text, value); error != std::errc())
    return error;
  if (value != wrapInteger(type, value))
    return std::errc::result_out_of_range;
  storeElement(type, element, value);
  return {};
}

Result<HostTensor> heddle::parseScalar(llvm::StringRef text, ElementType type) {
  Result<HostTensor> scalar = HostTensor::allocate(type, {});
  if (!scalar)
    return scalar;
  std::errc error = isFloat(type) ? parseFloat(text, type, scalar->data())
                                  : parseInteger(text, type, scalar->data());
  if (error == std::errc())
    return scalar;
  const char *problem = error == std::errc::result_out_of_range
                            ? "' is outside the range of "
                            : "' is not a value of type ";
  return Error{("'" + text + problem + nameOf(type)).str()};
}

std::string heddle::formatType(ElementType type,
                               std::span<const int64_t> shape) {
  std::string name(nameOf(type));
  return shape.empty() ? name : name + formatSubscripts(shape);
}

std::string heddle::formatSubscripts(std::span<const int64_t> subscripts) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(subscripts, os);
  return "[" + text + "]";
}

static std::string formatFloat(ElementType type, double value) {
  if (std::isnan(value))
    return "nan";
  if (std::isinf(value))
    return value < 0 ? "-inf" : "inf";
  FloatFormat format = FloatFormat::of(type);
  format.saturates = false;
  // Whole numbers of a few digits read better in full: 256, not 2.6e+02.
  double magnitude = std::abs(value);
  int digits =
      magnitude >= 1 && magnitude < 1e6 ? int(std::log10(magnitude)) + 1 : 1;
  for (;; ++digits) {
    char text[32];
    char *end = std::to_chars(text, std::end(text), value,
                              std::chars_format::general, digits)
                    .ptr;
    double reread = 0;
    std::from_chars(text, end, reread);
    if (format.round(reread) == value)
      return {text, end};
  }
}

std::string heddle::formatElement(ElementType type, const void *element) {
  if (isFloat(type))
    return formatFloat(type, loadElement<double>(type, element));
  auto value = loadElement<int64_t>(type, element);
  if (type == ElementType::Bool)
    return value ? "true" : "false";
  return std::to_string(value);
}

namespace {
/// Prints nested brackets, with one innermost row on each line.
class BriefPrinter {
public:
  BriefPrinter(llvm::raw_ostream &os, const TensorView &tensor)
      : os(os), tensor(tensor), isSmall(countElements(tensor.shape) <= 256) {}

  void print() {
    size_t depth = position.size();
    if (depth == tensor.shape.size()) {
      os << formatElement(tensor.type, addressOf(tensor, position));
      return;
    }
    int64_t extent = tensor.shape[depth];
    int64_t edge = keptAtEachEnd(depth);
    os << '[';
    for (int64_t i = 0; i < extent; ++i) {
      if (i > 0)
        separate(depth);
      if (i == edge && extent > 2 * edge) {
        os << "...";
        i = extent - edge - 1;
        continue;
      }
      position.push_back(i);
      print();
      position.pop_back();
    }
    os << ']';
  }

private:
  int64_t keptAtEachEnd(size_t depth) const {
    if (isSmall)
      return 8;
    return depth + 2 < tensor.shape.size() ? 1 : 3;
  }

  void separate(size_t depth) {
    if (depth + 1 == tensor.shape.size())
      os << ", ";
    else
      (os << ",\n").indent(depth + 1);
  }

  llvm::raw_ostream &os;
  const TensorView &tensor;
  bool isSmall;
  std::vector<int64_t> position;
};
} // namespace

void heddle::printBrief(llvm::raw_ostream &os, llvm::StringRef name,
                        const TensorView &tensor) {
  os << name << ": " << formatType(tensor.type, tensor.shape) << " =";
  if (countElements(tensor.shape) == 0) {
    os << " []\n";
    return;
  }
  os << (tensor.shape.size() > 1 ? '\n' : ' ');
  BriefPrinter(os, tensor).print();
  os << '\n';
}
