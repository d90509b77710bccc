//===- Npy.cpp - NumPy's .npy files ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Npy.h"

#include "NpyHeader.h"
#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Text.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstring>
#include <mutex>
#include <numeric>

using namespace heddle;
using llvm::StringRef;
using Kind = NpyHeader::Kind;
namespace fs = llvm::sys::fs;

static_assert(std::endian::native == std::endian::little);

namespace {
/// The elements of a file, which need not be aligned.
class NpyArray {
public:
  NpyArray(const NpyHeader &header, const char *data)
      : header(header), data(data), strides(header.shape) {
    if (header.isFortranOrder)
      std::ranges::reverse(strides);
    strides = rowMajorStrides(strides);
    if (header.isFortranOrder)
      std::ranges::reverse(strides);
  }

  Status convertTo(const TensorView &tensor) const {
    std::mutex mutex;
    int64_t firstMisfit = INT64_MAX;
    int64_t fromStride = strides.empty() ? 0 : strides.back();
    int64_t toStride = innerByteStride(tensor);
    forEachRun(tensor.shape, [&](const ElementRun &run) {
      int64_t from = offsetOf(run.position);
      char *to = addressOf(tensor, run.position);
      for (int64_t i = 0; i < run.count; ++i) {
        if (convert(bitsAt(from + i * fromStride), tensor.type,
                    to + i * toStride))
          continue;
        std::scoped_lock lock(mutex);
        firstMisfit = std::min(firstMisfit, run.ordinal + i);
        return;
      }
    });
    if (firstMisfit == INT64_MAX)
      return {};
    return misfit(positionOf(tensor.shape, firstMisfit), tensor.type);
  }

private:
  int64_t offsetOf(std::span<const int64_t> position) const {
    return std::inner_product(position.begin(), position.end(), strides.begin(),
                              int64_t(0));
  }

  /// An element in the host's byte order, extended to 64 bits.
  uint64_t bitsAt(int64_t offset) const {
    uint64_t bits = 0;
    unsigned width = 8 * header.itemSize;
    std::memcpy(&bits, data + offset * header.itemSize, header.itemSize);
    if (header.isBigEndian)
      bits = llvm::byteswap(bits) >> (64 - width);
    if (header.kind == Kind::Bool)
      return bits != 0;
    return header.kind == Kind::Signed ? llvm::SignExtend64(bits, width) : bits;
  }

  /// Returns false if \p type cannot hold the value.
  bool convert(uint64_t bits, ElementType type, void *element) const {
    if (header.kind == Kind::Float) {
      ElementType source = header.itemSize == 2   ? ElementType::F16
                           : header.itemSize == 4 ? ElementType::F32
                                                  : ElementType::F64;
      convertElement(type, element, loadElement<double>(source, &bits));
      return true;
    }
    bool isNegative = header.kind == Kind::Signed && int64_t(bits) < 0;
    if (!isFloat(type)) {
      auto value = int64_t(bits);
      storeElement(type, element, value);
      return (value < 0) == isNegative && wrapInteger(type, value) == value;
    }
    uint64_t magnitude = isNegative ? -bits : bits;
    double rounded = FloatFormat::of(type).round(double(magnitude));
    storeElement(type, element, isNegative ? -rounded : rounded);
    return rounded < 0x1p64 && uint64_t(rounded) == magnitude;
  }

  Error misfit(std::span<const int64_t> position, ElementType type) const {
    uint64_t bits = bitsAt(offsetOf(position));
    std::string value = header.kind == Kind::Signed
                            ? std::to_string(int64_t(bits))
                            : std::to_string(bits);
    return {std::string(nameOf(type)) + " cannot hold the integer " + value +
            " at " + formatSubscripts(position)};
  }

  const NpyHeader &header;
  const char *data;
  std::vector<int64_t> strides;
};
} // namespace

static Result<HostTensor> decodeNpy(StringRef file, ElementType type) {
  Result<NpyHeader> header = NpyHeader::consume(file);
  if (!header)
    return header.error();
  if (header->kind == Kind::Float && !isFloat(type))
    return Error{"cannot convert " + header->typeName() + " to " +
                 std::string(nameOf(type)) + "; save the array as integers"};

  uint64_t bytes = header->itemSize;
  for (int64_t extent : header->shape)
    bytes = llvm::SaturatingMultiply(bytes, uint64_t(extent));
  if (bytes > file.size())
    return Error{"the file is truncated: " + std::to_string(file.size()) +
                 " bytes of data are too few for " + header->typeName() +
                 formatSubscripts(header->shape)};

  Result<HostTensor> tensor = HostTensor::allocate(type, header->shape);
  if (!tensor)
    return tensor;
  if (Status status = NpyArray(*header, file.data()).convertTo(tensor->view());
      !status)
    return status.error();
  return tensor;
}

Result<HostTensor> heddle::readNpy(StringRef path, ElementType type) {
  auto fail = [&](const std::string &reason) {
    return Error{path.str() + ": " + reason};
  };
  // A device or a pipe may never end.
  if (fs::exists(path) && !fs::is_regular_file(path))
    return fail("it is not a regular file");
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return fail(file.getError().message());
  Result<HostTensor> tensor = decodeNpy((*file)->getBuffer(), type);
  if (!tensor)
    return fail(tensor.error().message);
  return tensor;
}

/// A dense copy, in a type that NumPy has.
static Result<HostTensor> copyForNumPy(const TensorView &tensor) {
  using enum ElementType;
  if (!llvm::is_contained({BF16, F8E4M3, F8E5M2}, tensor.type))
    return HostTensor::copyOf(tensor);
  Result<HostTensor> copy = HostTensor::allocate(F32, tensor.shape);
  if (!copy)
    return copy;
  int64_t stride = innerByteStride(tensor);
  forEachRun(tensor.shape, [&](const ElementRun &run) {
    const char *from = addressOf(tensor, run.position);
    float *to = static_cast<float *>(copy->data()) + run.ordinal;
    for (int64_t i = 0; i < run.count; ++i)
      to[i] = float(loadElement<double>(tensor.type, from + i * stride));
  });
  return copy;
}

static std::error_code writeContents(int descriptor, const HostTensor &tensor) {
  ElementType type = tensor.type();
  Kind kind = isFloat(type)               ? Kind::Float
              : type == ElementType::Bool ? Kind::Bool
              : type == ElementType::U8   ? Kind::Unsigned
                                          : Kind::Signed;
  NpyHeader header{
      .kind = kind, .itemSize = byteSizeOf(type), .shape = tensor.shape()};
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  os << header.serialize();
  os.write(static_cast<const char *>(tensor.data()), tensor.numBytes());
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

/// For a pipe or a device, which a rename would replace.
static std::error_code writeInPlace(StringRef path, const HostTensor &tensor) {
  int descriptor = -1;
  if (std::error_code error =
          fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting))
    return error;
  std::error_code error = writeContents(descriptor, tensor);
  std::error_code closeError = fs::closeFile(descriptor);
  return error ? error : closeError;
}

static std::error_code writeAndRename(StringRef path,
                                      const HostTensor &tensor) {
  // Keep a link that leads to the file, and the file's permissions.
  llvm::SmallString<128> target;
  if (fs::real_path(path, target))
    target = path;
  llvm::Expected<fs::TempFile> file =
      fs::TempFile::create(target + ".%%%%%%%%.tmp");
  if (!file)
    return llvm::errorToErrorCode(file.takeError());
  std::error_code error = writeContents(file->FD, tensor);
  if (auto permissions = fs::getPermissions(target); permissions && !error)
    error = fs::setPermissions(file->FD, *permissions);
  if (!error)
    return llvm::errorToErrorCode(file->keep(target));
  llvm::consumeError(file->discard());
  return error;
}

Status heddle::writeNpy(StringRef path, const TensorView &tensor) {
  Result<HostTensor> dense = copyForNumPy(tensor);
  if (!dense)
    return Error{path.str() + ": " + dense.error().message};
  bool isSpecial = fs::exists(path) && !fs::is_regular_file(path);
  if (std::error_code error =
          isSpecial ? writeInPlace(path, *dense) : writeAndRename(path, *dense))
    return Error{path.str() + ": cannot write: " + error.message()};
  return {};
}
