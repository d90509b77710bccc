//===- Wmma.cpp - wmma.load, wmma.store and wmma.mma ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PTX does not say which lane holds which element of a WMMA fragment. Here the
// launch's seed decides, so code that counts on an order goes wrong.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Matrix.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace heddle;
using namespace heddle::emu;
using enum ScalarType::Kind;

/// Of the largest fragment, which has 1 KiB.
static constexpr size_t maxPieces = 1024 / pieceBytes;
static constexpr ScalarType f16{Float, 16};

namespace {

enum class Use : uint8_t { A, B, Accumulator };

/// A fragment whose elements are in an order of the seed's choosing.
class OpaqueFragment {
public:
  /// Takes the next operand. \p isColumnLayout is for the modifier `.col`.
  OpaqueFragment(Decoder &decoder, const MatrixProduct &shape, Use use,
                 ScalarType type, bool isColumnLayout, bool isWritten);

  /// A matrix of the fragment's shape and layout, yet to be filled.
  Matrix blank() const {
    return {type, rows, columns, isColumnLayout != (use == Use::B)};
  }
  Matrix gather(Warp &warp) const;
  void scatter(Warp &warp, const Matrix &matrix) const;

private:
  template <typename Body>
  void forEachElement(Warp &warp, const Matrix &matrix, Body body) const;

  Use use;
  ScalarType type;
  bool isColumnLayout;
  unsigned rows, columns;
  std::vector<Slot> slots;
};

/// Where `wmma.load` or `wmma.store` finds its matrix.
struct MatrixInMemory {
  /// Returns whether it succeeded.
  bool transfer(Warp &warp, Matrix &matrix) const;

  Direction direction = Direction::Read;
  Use use = Use::A;
  Space space = Space::Generic;
  Operand address;
  /// In elements; without it, the lines follow each other.
  std::optional<Slot> stride;
};

} // namespace

/// Spreads every bit of \p value over all the others.
static uint64_t scramble(uint64_t value) {
  for (int round = 0; round < 3; ++round) {
    value = (value + 1) * 0x9E3779B97F4A7C15;
    value ^= value >> 32;
  }
  return value;
}

/// A permutation of the numbers below \p count, a power of two: each step can
/// be undone.
static unsigned permute(unsigned index, unsigned count, uint64_t key) {
  for (int round = 0; round < 2; ++round, key >>= 16) {
    index = (index * (uint8_t(key) | 1) + uint8_t(key >> 8)) & (count - 1);
    index ^= index >> 4;
  }
  return index;
}

OpaqueFragment::OpaqueFragment(Decoder &decoder, const MatrixProduct &shape,
                               Use use, ScalarType type, bool isColumnLayout,
                               bool isWritten)
    : use(use), type(type), isColumnLayout(isColumnLayout),
      rows(use == Use::B ? shape.n : shape.m),
      columns(use == Use::Accumulator ? shape.n : shape.k) {
  size_t count =
      rows * columns * type.bytes() / (registerBytes(type) * laneCount);
  // Factors of f16 repeat their elements to fill eight registers.
  if (use != Use::Accumulator && type == f16)
    count = 8;
  slots = isWritten ? decoder.destinations(count) : decoder.sources(count);
}

/// Calls \p body with each element in the registers, and its offset in
/// \p matrix.
template <typename Body>
void OpaqueFragment::forEachElement(Warp &warp, const Matrix &matrix,
                                    Body body) const {
  // `wmma.mma` is not told an accumulator's layout, so that cannot matter.
  bool hasOwnOrder = isColumnLayout && use != Use::Accumulator;
  uint64_t key =
      scramble(scramble(warp.seed()) + 2 * uint64_t(use) + hasOwnOrder);
  unsigned bytes = type.bytes(), wordBytes = registerBytes(type), next = 0;
  int rowBits = std::countr_zero(rows);
  for (Slot slot : slots)
    for (uint64_t &word : warp[slot])
      for (unsigned offset = 0; offset < wordBytes; offset += bytes) {
        unsigned element = permute(next++, rows * columns, key);
        body(reinterpret_cast<uint8_t *>(&word) + offset,
             matrix.position(element & (rows - 1), element >> rowBits) * bytes);
      }
}

Matrix OpaqueFragment::gather(Warp &warp) const {
  Matrix matrix = blank();
  forEachElement(warp, matrix, [&](const uint8_t *element, size_t offset) {
    std::memcpy(matrix.bytes + offset, element, type.bytes());
  });
  return matrix;
}

void OpaqueFragment::scatter(Warp &warp, const Matrix &matrix) const {
  forEachElement(warp, matrix, [&](uint8_t *element, size_t offset) {
    std::memcpy(element, matrix.bytes + offset, type.bytes());
  });
}

/// Factors move as with `ldmatrix`, a piece of eight lines at a time. Of a
/// 32-bit accumulator, it is two pieces of four lines.
static void countBanks(Warp &warp, const Matrix &matrix,
                       const MatrixInMemory &place, uint64_t start,
                       uint64_t pitch) {
  bool isWide = place.use == Use::Accumulator && matrix.type.bits == 32;
  unsigned width = isWide ? 2 * pieceBytes : pieceBytes;
  std::array<uint64_t, maxPieces> pieces;
  size_t count = 0;
  for (unsigned left = 0; left < matrix.lineBytes(); left += width)
    for (unsigned line = 0; line < matrix.lineCount(); ++line)
      for (unsigned offset = left; offset < left + width; offset += pieceBytes)
        pieces[count++] = start + line * pitch + offset;
  warp.countMatrixRows(std::span(pieces).first(count), place.direction);
}

/// Counts the sectors of the matrix's pieces, 32 at a time.
static void countSectors(Warp &warp, const Matrix &matrix, Direction direction,
                         uint64_t start, uint64_t pitch) {
  unsigned bytes = std::min(pieceBytes, matrix.lineBytes());
  size_t across = matrix.lineBytes() / bytes;
  size_t total = across * matrix.lineCount();
  for (size_t first = 0; first < total; first += laneCount) {
    Lanes pieces;
    uint32_t lanes = 0;
    for (size_t lane = 0; lane < laneCount; ++lane) {
      size_t piece = first + lane;
      pieces[lane] = start + piece / across * pitch + piece % across * bytes;
      lanes |= uint32_t(piece < total) << lane;
    }
    warp.state->countAccess(Space::Global, pieces, bytes, direction, lanes);
  }
}

bool MatrixInMemory::transfer(Warp &warp, Matrix &matrix) const {
  uint64_t start = addressFrom(readUniform(warp, address.slots[0],
                                           space == Space::Shared ? 32 : 64,
                                           "the address of a WMMA matrix"),
                               address, space);
  unsigned bytes = matrix.lineBytes();
  int64_t pitch = bytes;
  if (stride)
    pitch =
        int64_t(matrix.type.bytes()) *
        int32_t(readUniform(warp, *stride, 32, "the stride of a WMMA matrix"));
  unsigned lineAlignment = std::min(pieceBytes, bytes);
  if (pitch % lineAlignment != 0)
    warp.fail(concat("misaligned WMMA matrix: its stride of ", pitch,
                     " bytes is not a multiple of ", lineAlignment));

  unsigned startAlignment =
      matrix.type.bits == 8 ? lineAlignment : std::min(2 * pieceBytes, bytes);
  for (unsigned line = 0; line < matrix.lineCount(); ++line) {
    uint8_t *memory =
        warp.access(space, start + line * pitch, bytes,
                    line == 0 ? startAlignment : lineAlignment, direction);
    if (!memory)
      return false;
    if (direction == Direction::Read)
      std::memcpy(matrix.line(line), memory, bytes);
    else
      std::memcpy(memory, matrix.line(line), bytes);
  }
  if ((space == Space::Generic ? spaceOf(start) : space) == Space::Shared)
    countBanks(warp, matrix, *this, start, pitch);
  else
    countSectors(warp, matrix, direction, start, pitch);
  return true;
}

static bool takeColumnLayout(Decoder &decoder) {
  return decoder.requireOneOf({"row", "col"}) == 1;
}

static MatrixProduct takeWmmaShape(Decoder &decoder) {
  static constexpr std::array<unsigned, 3> shapes[] = {
      {16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}, {8, 8, 4}};
  MatrixProduct product;
  product.takeShape(decoder);
  decoder.expect(
      std::ranges::count(shapes, std::array{product.m, product.n, product.k}));
  return product;
}

static bool isFragmentType(Use use, ScalarType type, unsigned depth) {
  auto isAmong = [&](std::initializer_list<ScalarType> types) {
    return std::ranges::count(types, type) > 0;
  };
  if (depth == 4)
    return isAmong({{Float, 64}});
  if (depth == 8)
    return isAmong({{use == Use::Accumulator ? Float : TF32, 32}});
  if (use == Use::Accumulator)
    return isAmong({f16, {Float, 32}, {Signed, 32}});
  return isAmong({f16, {BFloat, 16}, {Signed, 8}, {Unsigned, 8}});
}

static Category categoryOf(const MatrixInMemory &place) {
  bool isLoad = place.direction == Direction::Read;
  if (place.space == Space::Shared)
    return isLoad ? Category::SharedLoad : Category::SharedStore;
  if (place.space == Space::Global)
    return isLoad ? Category::GlobalLoad : Category::GlobalStore;
  return Category::OtherMemory;
}

static void decodeTransfer(Decoder &decoder, Direction direction, Use use) {
  bool isLoad = direction == Direction::Read;
  bool isColumnLayout = takeColumnLayout(decoder);
  ScalarType type = decoder.type();
  MatrixProduct shape = takeWmmaShape(decoder);
  decoder.expect(isFragmentType(use, type, shape.k));

  MatrixInMemory place;
  place.direction = direction;
  place.use = use;
  place.space = decoder.space();
  decoder.expect(place.space == Space::Generic ||
                 place.space == Space::Global || place.space == Space::Shared);
  if (!isLoad)
    place.address = decoder.operand(Operand::Kind::Address);
  OpaqueFragment fragment(decoder, shape, use, type, isColumnLayout, isLoad);
  if (isLoad)
    place.address = decoder.operand(Operand::Kind::Address);
  decoder.expect(place.address.slots.size() == 1);
  if (decoder.hasOperand())
    place.stride = decoder.source();

  defineForWholeWarp(decoder, categoryOf(place), [=](Warp &warp) {
    Matrix matrix = isLoad ? fragment.blank() : fragment.gather(warp);
    if (place.transfer(warp, matrix) && isLoad)
      fragment.scatter(warp, matrix);
  });
}

/// Takes four types, or just those of D and C if the factors are f16.
static void takeTypes(Decoder &decoder, MatrixProduct &product) {
  product.d = decoder.type();
  ScalarType second = decoder.type();
  if (second.kind == Float && second.bits < 64) {
    product.a = product.b = f16;
    product.c = second;
    return;
  }
  product.a = second;
  product.b = decoder.type();
  product.c = decoder.type();
}

static void decodeProduct(Decoder &decoder) {
  bool isAColumns = takeColumnLayout(decoder);
  bool isBColumns = takeColumnLayout(decoder);
  MatrixProduct product = takeWmmaShape(decoder);
  product.saturates = decoder.accept("satfinite");
  takeTypes(decoder, product);
  decoder.expect(product.hasValidTypes() && product.a == product.b &&
                 isFragmentType(Use::A, product.a, product.k));

  OpaqueFragment d(decoder, product, Use::Accumulator, product.d, false, true);
  OpaqueFragment a(decoder, product, Use::A, product.a, isAColumns, false);
  OpaqueFragment b(decoder, product, Use::B, product.b, isBColumns, false);
  OpaqueFragment c(decoder, product, Use::Accumulator, product.c, false, false);
  defineForWholeWarp(decoder, Category::Matrix, [=](Warp &warp) {
    Matrix addend = c.gather(warp);
    d.scatter(warp, product.compute(a.gather(warp), b.gather(warp), &addend));
  });
}

void heddle::emu::decodeWmma(Decoder &decoder) {
  if (decoder.accept("load")) {
    decodeTransfer(decoder, Direction::Read,
                   Use(decoder.requireOneOf({"a", "b", "c"})));
  } else if (decoder.accept("store")) {
    decoder.require("d");
    decodeTransfer(decoder, Direction::Write, Use::Accumulator);
  } else if (decoder.accept("mma")) {
    decodeProduct(decoder);
  }
}
