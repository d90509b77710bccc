//===- WarpMatrix.cpp - ldmatrix, stmatrix and mma ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

#include <cstring>

using namespace heddle::emu;

namespace {

/// `ldmatrix` or `stmatrix`. Each register is an 8x8 matrix of 16-bit elements,
/// whose rows are wherever eight of the lanes point.
struct MatrixMove {
  void operator()(Warp &warp) const;
  void moveRow(Lanes &lanes, size_t row, uint8_t *memory) const;

  Direction direction = Direction::Read;
  Space space = Space::Shared;
  bool isTransposed = false;
  Operand address;
  std::vector<Slot> matrices;
};

} // namespace

void MatrixMove::moveRow(Lanes &lanes, size_t row, uint8_t *memory) const {
  for (size_t column = 0; column < 8; ++column) {
    size_t element = isTransposed ? column * 8 + row : row * 8 + column;
    uint8_t *half =
        reinterpret_cast<uint8_t *>(&lanes[element / 2]) + element % 2 * 2;
    if (direction == Direction::Read)
      std::memcpy(half, memory + column * 2, 2);
    else
      std::memcpy(memory + column * 2, half, 2);
  }
}

void MatrixMove::operator()(Warp &warp) const {
  // A copy, since a load may overwrite its own address.
  Lanes rows = warp[address.slots[0]];
  size_t rowCount = 8 * matrices.size();
  for (size_t row = 0; row < rowCount; ++row) {
    rows[row] = addressFrom(rows[row], address, space);
    uint8_t *memory =
        warp.access(space, rows[row], pieceBytes, pieceBytes, direction);
    if (!memory)
      return;
    moveRow(warp[matrices[row / 8]], row % 8, memory);
  }
  warp.countMatrixRows(std::span(rows).first(rowCount), direction);
}

static void decodeMatrixMove(Decoder &decoder, Direction direction) {
  bool isLoad = direction == Direction::Read;
  decoder.require("m8n8");
  decoder.require("b16");
  size_t count = size_t(1) << decoder.requireOneOf({"x1", "x2", "x4"});

  MatrixMove move;
  move.direction = direction;
  move.isTransposed = decoder.accept("trans");
  move.space = decoder.acceptOneOf({"shared", "shared::cta"}) ? Space::Shared
                                                              : Space::Generic;
  if (isLoad)
    move.matrices = decoder.destinations(count);
  move.address = decoder.operand(Operand::Kind::Address);
  decoder.expect(move.address.slots.size() == 1);
  if (!isLoad)
    move.matrices = decoder.sources(count);
  defineForWholeWarp(
      decoder, isLoad ? Category::SharedLoad : Category::SharedStore, move);
}

static bool isMmaShape(const MatrixProduct &product) {
  // A run of four lanes spans this much of k.
  unsigned step = product.a.bits == 64 ? 4 : pieceBytes * 8 / product.a.bits;
  if (product.m == 8)
    return product.n == 8 && product.k == step &&
           (product.a.bits == 64 || !product.a.isFloat());
  return product.m == 16 && product.n == 8 &&
         (product.k == step || product.k == 2 * step ||
          (product.k == 4 * step && product.a.bits == 64));
}

static void decodeMma(Decoder &decoder) {
  MatrixProduct product;
  product.takeShape(decoder);
  decoder.expect(decoder.requireOneOf({"row", "col"}) == 0);
  decoder.require("col");
  product.saturates = decoder.accept("satfinite");
  for (ScalarType *type : {&product.d, &product.a, &product.b, &product.c})
    *type = decoder.type();
  decoder.expect(product.hasValidTypes() && product.c == product.d &&
                 isMmaShape(product));

  using enum Fragment::Role;
  Fragment d(decoder, Result, product.d, product.m, product.n);
  Fragment a(decoder, Factor, product.a, product.m, product.k);
  Fragment b(decoder, Factor, product.b, product.n, product.k);
  Fragment c(decoder, Addend, product.c, product.m, product.n);
  defineForWholeWarp(decoder, Category::Matrix, [=](Warp &warp) {
    Matrix addend = c.gather(warp);
    d.scatter(warp, product.compute(a.gather(warp), b.gather(warp), &addend));
  });
}

void heddle::emu::decodeWarpMatrix(Decoder &decoder) {
  if (decoder.name() == "ldmatrix")
    decodeMatrixMove(decoder, Direction::Read);
  else if (decoder.name() == "stmatrix")
    decodeMatrixMove(decoder, Direction::Write);
  else if (decoder.name() == "mma")
    decodeMma(decoder);
  else if (decoder.name() == "wmma")
    decodeWmma(decoder);
}
