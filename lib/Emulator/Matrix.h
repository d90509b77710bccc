//===- Matrix.h - What the matrix instructions share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `mma`, `wmma` and `wgmma` differ in where their operands are. Each gathers
// them into plain matrices, multiplies those, and scatters the result.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_MATRIX_H
#define HEDDLE_LIB_EMULATOR_MATRIX_H

#include "Warp.h"

namespace heddle::emu {

/// The bytes of a row of an 8x8 matrix, which move as one piece.
constexpr unsigned pieceBytes = 16;

/// The size of the registers that hold elements of \p type.
inline unsigned registerBytes(ScalarType type) {
  return type.bits == 64 ? 8 : 4;
}

/// One warp's share of an operand, packed as in memory. B is kept transposed,
/// so that k runs along the rows of both factors.
struct Matrix {
  Matrix(ScalarType type, unsigned rows, unsigned columns,
         bool isColumnMajor = false)
      : type(type), rows(rows), columns(columns), isColumnMajor(isColumnMajor) {
  }

  /// A line is a row or a column, whichever is contiguous.
  unsigned lineCount() const { return isColumnMajor ? columns : rows; }
  unsigned lineBytes() const {
    return (isColumnMajor ? rows : columns) * type.bytes();
  }
  uint8_t *line(unsigned index) { return bytes + size_t(index) * lineBytes(); }
  /// How many elements come before the one at \p row and \p column.
  size_t position(size_t row, size_t column) const {
    return isColumnMajor ? column * rows + row : row * columns + column;
  }

  /// The largest are those of `wgmma`, with 16 rows to a warp.
  static constexpr size_t maxColumns = 256, maxDepth = 32,
                          maxElements = 16 * maxColumns;

  ScalarType type;
  unsigned rows, columns;
  bool isColumnMajor;
  /// Not initialised.
  uint8_t bytes[maxElements * sizeof(float)];
};

/// D = A * B + C, as an instruction's modifiers describe it.
struct MatrixProduct {
  unsigned m = 0, n = 0, k = 0;
  ScalarType d, a, b, c;
  bool saturates = false;
  /// Whether A * B is subtracted.
  bool isNegated = false;

  /// Takes a modifier such as `.m16n8k16`.
  void takeShape(Decoder &decoder);
  /// Whether tensor cores multiply these types.
  bool hasValidTypes() const;
  /// The length of a row of A.
  unsigned depthBytes() const { return k * a.bytes(); }

  /// A null \p addend is zero.
  Matrix compute(const Matrix &left, const Matrix &right,
                 const Matrix *addend) const;
};

/// The registers that hold an operand of `mma` or `wgmma`. They make up tiles
/// of eight rows, first downwards and then across. In a tile, each four lanes
/// share a row, and each has a run of it: a register's worth of a factor, or
/// two elements of an accumulator.
class Fragment {
public:
  enum class Role : uint8_t { Factor, Addend, Result };

  /// Takes the next operand.
  Fragment(Decoder &decoder, Role role, ScalarType type, unsigned rows,
           unsigned columns);

  Matrix gather(Warp &warp) const;
  void scatter(Warp &warp, const Matrix &matrix) const;
  std::span<const Slot> registers() const { return slots; }

private:
  template <typename Body>
  void forEachWord(Warp &warp, Body body) const;

  ScalarType type;
  unsigned rows, columns, wordBytes, wordsPerRun;
  std::vector<Slot> slots;
};

/// Takes `.sync.aligned`, and defines an instruction that fails unless all 32
/// lanes execute it.
void defineForWholeWarp(Decoder &decoder, Category category, Action action);

/// The low \p bits of a register in which all lanes must agree. If they do not,
/// the warp fails with a report on \p meaning.
uint64_t readUniform(Warp &warp, Slot slot, unsigned bits, const char *meaning);

/// The address that the operand \p address comes to with \p base in its
/// register.
uint64_t addressFrom(uint64_t base, const Operand &address, Space space);

/// The part of `decodeWarpMatrix` for `wmma`.
void decodeWmma(Decoder &decoder);

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_MATRIX_H
