//===- WarpgroupMatrix.cpp - wgmma ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each warp of a warpgroup computes its own 16 rows, as soon as it comes to the
// instruction. The sanitizer sees to it that nobody can tell.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

#include <cstring>

using namespace heddle::emu;

static constexpr unsigned groupWarps = 4, warpRows = 16;

namespace {

/// The 64 bits that say where in shared memory a factor's pieces are.
class Descriptor {
public:
  explicit Descriptor(uint64_t bits);

  /// The address of piece number \p piece along k, in \p row of A or B.
  uint64_t kMajor(uint64_t row, uint64_t piece) const;
  /// The address of piece number \p piece along m or n, at \p k.
  uint64_t mnMajor(uint64_t k, uint64_t piece) const;

private:
  bool isSwizzled() const { return width > pieceBytes; }
  uint64_t locate(uint64_t offset) const;

  uint64_t start, leadingOffset, strideOffset, baseOffset;
  /// The bytes from a line to the next, among eight that belong together.
  uint64_t width;
};

struct SharedFactor {
  /// Nothing, if the warp fails.
  std::optional<Matrix> read(Warp &warp, ScalarType type, unsigned firstRow,
                             unsigned rows, unsigned depth) const;

  Slot descriptor = zeroSlot;
  bool isTransposed = false;
};

struct AsyncProduct {
  void operator()(Warp &warp) const;

  MatrixProduct product;
  Fragment accumulator;
  /// If A is not here, it is in `sharedA`.
  std::optional<Fragment> registerA = {};
  SharedFactor sharedA = {}, sharedB = {};
  /// The predicate that says whether the accumulator's value is added.
  Operand accumulates = {};
};

} // namespace

Descriptor::Descriptor(uint64_t bits) {
  auto bytesAt = [&](unsigned bit) { return (bits >> bit & 0x3FFF) << 4; };
  static constexpr uint64_t widths[] = {pieceBytes, 128, 64, 32};
  start = bytesAt(0);
  leadingOffset = bytesAt(16);
  strideOffset = bytesAt(32);
  baseOffset = bits >> 49 & 7;
  width = widths[bits >> 62];
}

/// A swizzle flips address bits from 4 on by those from 7 on. The base offset
/// is what the latter are where the pattern starts.
uint64_t Descriptor::locate(uint64_t offset) const {
  uint64_t address = start + offset;
  uint64_t flips = ((address >> 7) - baseOffset) & (width / pieceBytes - 1);
  return address ^ flips << 4;
}

uint64_t Descriptor::kMajor(uint64_t row, uint64_t piece) const {
  return locate(row % 8 * width + row / 8 * strideOffset +
                piece * (isSwizzled() ? pieceBytes : leadingOffset));
}

uint64_t Descriptor::mnMajor(uint64_t k, uint64_t piece) const {
  if (!isSwizzled())
    return locate(k % 8 * width + k / 8 * leadingOffset + piece * strideOffset);
  uint64_t along = piece * pieceBytes;
  return locate(k % 8 * width + k / 8 * strideOffset + along % width +
                along / width * leadingOffset);
}

std::optional<Matrix> SharedFactor::read(Warp &warp, ScalarType type,
                                         unsigned firstRow, unsigned rows,
                                         unsigned depth) const {
  Descriptor layout(readUniform(warp, descriptor, 64, "a matrix descriptor"));
  std::optional<Matrix> matrix(std::in_place, type, rows, depth, isTransposed);
  unsigned firstPiece = firstRow * type.bytes() / pieceBytes;
  size_t pieces = matrix->lineBytes() / pieceBytes;
  for (unsigned line = 0; matrix && line < matrix->lineCount(); ++line)
    for (size_t piece = 0; matrix && piece < pieces; ++piece) {
      uint64_t address = isTransposed ? layout.mnMajor(line, firstPiece + piece)
                                      : layout.kMajor(firstRow + line, piece);
      if (const uint8_t *memory = warp.readForWgmma(address, pieceBytes))
        std::memcpy(matrix->line(line) + piece * pieceBytes, memory,
                    pieceBytes);
      else
        matrix.reset();
    }
  return matrix;
}

void AsyncProduct::operator()(Warp &warp) const {
  unsigned firstRow = warp.number() % groupWarps * warpRows;
  std::optional<Matrix> a =
      registerA ? registerA->gather(warp)
                : sharedA.read(warp, product.a, firstRow, warpRows, product.k);
  std::optional<Matrix> b =
      sharedB.read(warp, product.b, 0, product.n, product.k);
  if (!a || !b)
    return;
  bool adds = readUniform(warp, accumulates.slots[0], 1,
                          "whether wgmma accumulates") != accumulates.isNegated;
  Matrix addend = accumulator.gather(warp);
  accumulator.scatter(warp, product.compute(*a, *b, adds ? &addend : nullptr));
  warp.claimForWgmma(accumulator.registers(), registerA
                                                  ? registerA->registers()
                                                  : std::span<const Slot>());
}

/// Takes a literal that is \p no or \p yes.
static bool takeFlag(Decoder &decoder, int no, int yes) {
  int64_t value = decoder.immediate();
  decoder.expect(value == no || value == yes);
  return value == yes;
}

static MatrixProduct takeProduct(Decoder &decoder) {
  MatrixProduct product;
  product.takeShape(decoder);
  product.saturates = decoder.accept("satfinite");
  product.d = product.c = decoder.type();
  product.a = decoder.type();
  product.b = decoder.type();
  unsigned step = product.a.isFloat() || product.n <= 32 ? 8 : 16;
  decoder.expect(product.hasValidTypes() && product.a.bits <= 32 &&
                 product.m == groupWarps * warpRows && product.n % step == 0 &&
                 product.depthBytes() == 2 * pieceBytes);
  return product;
}

static void decodeAsyncProduct(Decoder &decoder) {
  using enum Fragment::Role;
  MatrixProduct product = takeProduct(decoder);
  AsyncProduct action{
      product, Fragment(decoder, Result, product.d, warpRows, product.n)};
  if (decoder.hasOperand(Operand::Kind::Vector))
    action.registerA.emplace(decoder, Factor, product.a, warpRows, product.k);
  decoder.exemptOperands();
  if (!action.registerA)
    action.sharedA.descriptor = decoder.source();
  action.sharedB.descriptor = decoder.source();
  action.accumulates = decoder.operand(Operand::Kind::Value);

  if (product.a.isFloat()) {
    bool negatesA = takeFlag(decoder, 1, -1);
    action.product.isNegated = negatesA != takeFlag(decoder, 1, -1);
  }
  if (product.a.bits == 16) {
    if (!action.registerA)
      action.sharedA.isTransposed = takeFlag(decoder, 0, 1);
    action.sharedB.isTransposed = takeFlag(decoder, 0, 1);
  }
  defineForWholeWarp(decoder, Category::Matrix, action);
}

void heddle::emu::decodeWarpgroupMatrix(Decoder &decoder) {
  if (decoder.name() != "wgmma")
    return;
  if (decoder.accept("mma_async")) {
    decodeAsyncProduct(decoder);
  } else if (decoder.accept("fence")) {
    defineForWholeWarp(decoder, Category::Synchronization, &Warp::fenceWgmma);
  } else if (decoder.accept("commit_group")) {
    defineForWholeWarp(decoder, Category::Synchronization, &Warp::commitWgmma);
  } else if (decoder.accept("wait_group")) {
    int64_t pending = decoder.immediate();
    decoder.expect(pending >= 0 && pending <= INT32_MAX);
    defineForWholeWarp(decoder, Category::Synchronization,
                       [=](Warp &warp) { warp.waitWgmma(pending); });
  }
}
