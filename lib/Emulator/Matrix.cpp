//===- Matrix.cpp - What the matrix instructions share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All products are summed as doubles, which is exact for the integer types.
// Floats are rounded once for each instruction, to nearest. The manual leaves
// that rounding open, so a GPU's last bits may differ.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

#include "Floats.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

using namespace heddle::emu;
using enum ScalarType::Kind;

static constexpr ScalarType f16{Float, 16}, f32{Float, 32}, f64{Float, 64},
    s32{Signed, 32};

/// Converts \p matrix to doubles, column after column.
template <typename Element, typename Convert>
static void widenAs(const Matrix &matrix, double *values, Convert convert) {
  for (unsigned column = 0; column < matrix.columns; ++column)
    for (unsigned row = 0; row < matrix.rows; ++row) {
      Element element;
      std::memcpy(&element,
                  matrix.bytes + matrix.position(row, column) * sizeof(Element),
                  sizeof(Element));
      *values++ = convert(element);
    }
}

/// Every value of a narrow float type, by its bits.
template <ScalarType::Kind kind, typename Element>
static auto lookUpFloat() {
  static const std::vector<float> table = [] {
    constexpr unsigned bits = 8 * sizeof(Element);
    std::vector<float> values(size_t(1) << bits);
    for (size_t pattern = 0; pattern < values.size(); ++pattern)
      values[pattern] = float(decodeFloat({kind, bits}, pattern));
    return values;
  }();
  return [values = table.data()](Element bits) { return values[bits]; };
}

static void widen(const Matrix &matrix, double *values) {
  constexpr uint32_t tf32Bits = 0xFFFFE000;
  std::identity same;
  ScalarType type = matrix.type;
  if (type == f64)
    widenAs<double>(matrix, values, same);
  else if (type == f32)
    widenAs<float>(matrix, values, same);
  else if (type == s32)
    widenAs<int32_t>(matrix, values, same);
  else if (type == f16)
    widenAs<uint16_t>(matrix, values, lookUpFloat<Float, uint16_t>());
  else if (type.kind == BFloat)
    widenAs<uint16_t>(matrix, values, [](uint32_t bits) {
      return std::bit_cast<float>(bits << 16);
    });
  else if (type.kind == TF32)
    widenAs<uint32_t>(matrix, values, [](uint32_t bits) {
      return std::bit_cast<float>(bits & tf32Bits);
    });
  else if (type.kind == E4M3)
    widenAs<uint8_t>(matrix, values, lookUpFloat<E4M3, uint8_t>());
  else if (type.kind == E5M2)
    widenAs<uint8_t>(matrix, values, lookUpFloat<E5M2, uint8_t>());
  else if (type.kind == Signed)
    widenAs<int8_t>(matrix, values, same);
  else
    widenAs<uint8_t>(matrix, values, same);
}

/// The reverse of `widenAs`.
template <typename Convert>
static void narrowWith(const double *values, Matrix &matrix, Convert convert) {
  for (unsigned column = 0; column < matrix.columns; ++column)
    for (unsigned row = 0; row < matrix.rows; ++row) {
      auto element = convert(*values++);
      std::memcpy(matrix.bytes + matrix.position(row, column) * sizeof(element),
                  &element, sizeof(element));
    }
}

static void narrow(const double *values, Matrix &matrix, bool saturates) {
  if (matrix.type == f64)
    narrowWith(values, matrix, std::identity());
  else if (matrix.type == f32)
    narrowWith(values, matrix, [](double sum) { return float(sum); });
  else if (matrix.type == f16)
    narrowWith(values, matrix,
               [](double sum) { return uint16_t(encodeFloat(f16, sum)); });
  else if (saturates)
    narrowWith(values, matrix, [](double sum) {
      return int32_t(std::clamp<double>(sum, INT32_MIN, INT32_MAX));
    });
  else
    narrowWith(values, matrix,
               [](double sum) { return int32_t(int64_t(sum)); });
}

/// Adds to \p sums, in strips of a column that stay in the CPU's registers.
/// Only f64 needs a fused operation: narrower products are exact.
static void accumulate(double *sums, const double *left, const double *right,
                       size_t rows, size_t columns, size_t depth,
                       bool isFused) {
  std::array<double, 8> strip;
  for (size_t j = 0; j < columns; ++j)
    for (size_t top = 0; top < rows;
         top += strip.size(), sums += strip.size()) {
      std::copy_n(sums, strip.size(), strip.begin());
      for (size_t k = 0; k < depth; ++k)
        for (size_t i = 0; i < strip.size(); ++i) {
          double x = left[k * rows + top + i], y = right[k * columns + j];
          strip[i] = isFused ? std::fma(x, y, strip[i]) : x * y + strip[i];
        }
      std::ranges::copy(strip, sums);
    }
}

Matrix MatrixProduct::compute(const Matrix &left, const Matrix &right,
                              const Matrix *addend) const {
  double x[16 * Matrix::maxDepth];
  double y[Matrix::maxColumns * Matrix::maxDepth];
  double sums[Matrix::maxElements];
  size_t rows = left.rows;
  widen(left, x);
  widen(right, y);
  if (isNegated)
    std::transform(x, x + rows * k, x, std::negate());
  if (addend)
    widen(*addend, sums);
  else
    std::fill_n(sums, rows * n, 0.0);

  accumulate(sums, x, y, rows, n, k, a == f64);

  Matrix result(d, rows, n);
  narrow(sums, result, saturates);
  return result;
}

void MatrixProduct::takeShape(Decoder &decoder) {
  std::string_view rest = decoder.acceptPrefixed("m");
  for (auto [letter, size] : {std::pair{'m', &m}, {'n', &n}, {'k', &k}}) {
    uint16_t value = 0;
    if (rest.starts_with(letter))
      rest.remove_prefix(
          std::from_chars(rest.data() + 1, rest.data() + rest.size(), value)
              .ptr -
          rest.data());
    decoder.expect(value > 0 && value <= Matrix::maxColumns);
    *size = std::min<unsigned>(value, Matrix::maxColumns);
  }
  decoder.expect(rest.empty());
}

bool MatrixProduct::hasValidTypes() const {
  auto isInt8 = [](ScalarType type) {
    return type == ScalarType{Signed, 8} || type == ScalarType{Unsigned, 8};
  };
  auto isFloat8 = [](ScalarType type) {
    return type == ScalarType{E4M3, 8} || type == ScalarType{E5M2, 8};
  };
  if (isInt8(a))
    return isInt8(b) && c == s32 && d == s32;
  if (saturates)
    return false;
  if ((isFloat8(a) && isFloat8(b)) || (a == f16 && b == f16))
    return (c == f16 || c == f32) && (d == f16 || d == f32);
  if (a == ScalarType{BFloat, 16} || a.kind == TF32)
    return b == a && c == f32 && d == f32;
  return a == f64 && b == f64 && c == f64 && d == f64;
}

Fragment::Fragment(Decoder &decoder, Role role, ScalarType type, unsigned rows,
                   unsigned columns)
    : type(type), rows(rows), columns(columns), wordBytes(registerBytes(type)),
      wordsPerRun(role == Role::Factor ? 1 : 2 * type.bytes() / wordBytes) {
  size_t count = rows * columns * type.bytes() / (wordBytes * laneCount);
  slots = role == Role::Result ? decoder.destinations(count)
                               : decoder.sources(count);
}

/// Calls \p body with each lane's registers, their offsets in a row-major
/// matrix, and their size, as a constant that makes copying them cheap.
template <typename Body>
void Fragment::forEachWord(Warp &warp, Body body) const {
  size_t rowBytes = size_t(columns) * type.bytes();
  size_t runBytes = size_t(wordsPerRun) * wordBytes, tilesDown = rows / 8;
  for (size_t index = 0; index < slots.size(); ++index) {
    size_t tile = index / wordsPerRun;
    size_t start = tile % tilesDown * 8 * rowBytes +
                   tile / tilesDown * 4 * runBytes +
                   index % wordsPerRun * wordBytes;
    Lanes &lanes = warp[slots[index]];
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      size_t offset = start + lane / 4 * rowBytes + lane % 4 * runBytes;
      if (wordBytes == sizeof(uint32_t))
        body(lanes[lane], offset, sizeof(uint32_t));
      else
        body(lanes[lane], offset, sizeof(uint64_t));
    }
  }
}

Matrix Fragment::gather(Warp &warp) const {
  Matrix matrix(type, rows, columns);
  forEachWord(warp, [&](uint64_t &word, size_t offset, size_t bytes) {
    std::memcpy(matrix.bytes + offset, &word, bytes);
  });
  return matrix;
}

void Fragment::scatter(Warp &warp, const Matrix &matrix) const {
  forEachWord(warp, [&](uint64_t &word, size_t offset, size_t bytes) {
    std::memcpy(&word, matrix.bytes + offset, bytes);
  });
}

void heddle::emu::defineForWholeWarp(Decoder &decoder, Category category,
                                     Action action) {
  decoder.require("sync");
  decoder.require("aligned");
  decoder.defineCollective(category, [action = std::move(action)](Warp &warp) {
    if (warp.active == allLanes)
      action(warp);
    else
      warp.fail(
          "a matrix instruction needs all 32 lanes of its warp, but only " +
          std::to_string(std::popcount(warp.active)) + " execute it");
  });
}

uint64_t heddle::emu::readUniform(Warp &warp, Slot slot, unsigned bits,
                                  const char *meaning) {
  uint64_t mask = UINT64_MAX >> (64 - bits), differences = 0;
  const Lanes &lanes = warp[slot];
  for (uint64_t value : lanes)
    differences |= value ^ lanes[0];
  if (differences & mask)
    warp.fail(std::string("the lanes of the warp disagree on ") + meaning);
  return lanes[0] & mask;
}

uint64_t heddle::emu::addressFrom(uint64_t base, const Operand &address,
                                  Space space) {
  uint64_t sum = base + address.number;
  return space == Space::Shared ? uint32_t(sum) : sum;
}
