//===- Layout.cpp - The layout algebra ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Layout/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using llvm::ArrayRef;

static int64_t repeatsOf(int64_t extent) {
  return extent / powerOfTwoIn(extent);
}

static bool isZero(ArrayRef<int64_t> coord) {
  return llvm::all_of(coord, [](int64_t value) { return value == 0; });
}

/// The bits of \p coord inside the linear block, as one vector over GF(2).
static uint64_t flatten(ArrayRef<int64_t> shape, ArrayRef<int64_t> coord) {
  uint64_t bits = 0;
  for (auto [extent, value] : llvm::zip_equal(shape, coord))
    bits = bits * powerOfTwoIn(extent) + value % powerOfTwoIn(extent);
  return bits;
}

namespace {
/// Gaussian elimination that remembers which bases make up each row.
class Span {
public:
  Span(ArrayRef<int64_t> shape, ArrayRef<Coord> bases) {
    for (auto [bit, basis] : llvm::enumerate(bases)) {
      Row row = reduce({flatten(shape, basis), uint64_t(1) << bit});
      if (row.vector)
        rows.push_back(row);
    }
  }

  unsigned dimension() const { return rows.size(); }

  /// The bases whose sum is \p vector, as a bit set.
  uint64_t solve(uint64_t vector) const {
    Row row = reduce({vector, 0});
    assert(row.vector == 0 && "the coordinate is not in the span");
    return row.sources;
  }

private:
  struct Row {
    uint64_t vector, sources;
  };

  Row reduce(Row row) const {
    for (const Row &pivot : rows)
      if ((row.vector ^ pivot.vector) < row.vector)
        row = {row.vector ^ pivot.vector, row.sources ^ pivot.sources};
    return row;
  }

  llvm::SmallVector<Row, 16> rows;
};
} // namespace

static Layout::Bases allBases(const Layout &layout) {
  Layout::Bases all;
  for (const Layout::Bases &bases : layout.bases)
    all.append(bases);
  return all;
}

bool Layout::isOpaque() const {
  unsigned bits = 0;
  for (int64_t extent : shape)
    bits += llvm::Log2_64(powerOfTwoIn(extent));
  return Span(shape, allBases(*this)).dimension() < bits;
}

std::optional<std::string> Layout::findDefect() const {
  constexpr int64_t maxElements = 1 << 24;
  int64_t elements = 1;
  for (int64_t extent : shape)
    if (extent < 1 || extent > maxElements ||
        (elements *= extent) > maxElements)
      return "a tile must have between 1 and 2^24 elements";

  Bases all = allBases(*this);
  if (all.size() > 32)
    return "a layout has at most 32 bases";
  for (const Coord &basis : all) {
    if (basis.size() != rank())
      return "every basis needs one number for each axis";
    for (auto [extent, value] : llvm::zip_equal(shape, basis))
      if (value < 0 || value >= powerOfTwoIn(extent))
        return "a basis lies outside the power of two that divides the extent";
  }
  if (padInterval < 1 || !llvm::isPowerOf2_64(padInterval) || padding < 0)
    return "padding needs an interval that is a power of two";

  unsigned dimension = Span(shape, all).dimension();
  if (isShared()) {
    if (all.size() != bases[Offset].size() || dimension != all.size() ||
        isOpaque())
      return "a shared layout must give every element exactly one offset";
    return std::nullopt;
  }
  if (bases[Lane].size() != laneBits || !bases[Offset].empty() || padding)
    return "a register layout has five lane bases, and no offsets or padding";
  // Distinct single bits let a coordinate be the thread's plus the register's.
  llvm::erase_if(all, isZero);
  if (dimension != all.size() || llvm::any_of(all, [&](const Coord &basis) {
        return !llvm::isPowerOf2_64(flatten(shape, basis));
      }))
    return "the bases of a register layout must be distinct single bits, or 0";
  return std::nullopt;
}

Coord Layout::along(unsigned axis, int64_t step) const {
  Coord coord(rank(), 0);
  coord[axis] = step;
  return coord;
}

int64_t Layout::count(Input input) const {
  int64_t count = int64_t(1) << bases[input].size();
  if (input == Register || input == Offset)
    for (int64_t extent : shape)
      count *= repeatsOf(extent);
  return count;
}

Coord Layout::apply(Input input, int64_t index) const {
  Coord coord(rank(), 0);
  for (const Coord &basis : bases[input]) {
    if (index & 1)
      for (auto [value, step] : llvm::zip_equal(coord, basis))
        value ^= step;
    index >>= 1;
  }
  for (unsigned axis = rank(); axis-- > 0;) {
    coord[axis] += index % repeatsOf(shape[axis]) * powerOfTwoIn(shape[axis]);
    index /= repeatsOf(shape[axis]);
  }
  return coord;
}

int64_t Layout::indexOf(Input input, ArrayRef<int64_t> coord) const {
  int64_t repeat = 0;
  for (auto [extent, value] : llvm::zip_equal(shape, coord))
    repeat = repeat * repeatsOf(extent) + value / powerOfTwoIn(extent);
  return repeat << bases[input].size() |
         int64_t(Span(shape, bases[input]).solve(flatten(shape, coord)));
}

Layout::Bases Layout::threadBases() const {
  Bases thread = bases[Lane];
  thread.append(bases[Warp]);
  return thread;
}

int64_t Layout::broadcastThreadBits() const {
  int64_t bits = 0;
  for (auto [bit, basis] : llvm::enumerate(threadBases()))
    bits |= int64_t(isZero(basis)) << bit;
  return bits;
}

int64_t Layout::contiguity(unsigned axis) const {
  if (!isShared()) {
    int64_t run = 1;
    while (llvm::is_contained(bases[Register], along(axis, run)))
      run *= 2;
    return run;
  }
  ArrayRef<Coord> rest = bases[Offset];
  int64_t run = 1;
  for (; !rest.empty() && rest.front() == along(axis, run); run *= 2)
    rest = rest.drop_front();
  // A swizzle or padding moves runs, so only what it moves whole stays aligned.
  for (const Coord &basis : rest)
    if (basis[axis])
      run = std::min(run, powerOfTwoIn(basis[axis]));
  return padding ? std::min({run, padInterval, powerOfTwoIn(padding)}) : run;
}

unsigned Layout::rowAxis() const {
  if (bases[Offset].empty())
    return rank() - 1;
  const Coord &first = bases[Offset].front();
  return llvm::max_element(first) - first.begin();
}

Layout Layout::truncate(unsigned axis, int64_t extent) const {
  Layout result = *this;
  result.shape[axis] = extent;
  llvm::erase_if(result.bases[Register],
                 [&](const Coord &basis) { return basis[axis] >= extent; });
  return result;
}

int64_t Layout::threadsAlong(unsigned axis) const {
  return int64_t(1) << llvm::count_if(threadBases(), [&](const Coord &basis) {
           return basis[axis] != 0;
         });
}

bool Layout::crossesWarps(unsigned axis) const {
  return llvm::any_of(bases[Warp],
                      [&](const Coord &basis) { return basis[axis] != 0; });
}

Layout Layout::collapse(unsigned axis, Input last) const {
  Layout result = truncate(axis, 1);
  for (Input input : {Lane, Warp})
    for (Coord &basis : result.bases[input])
      if (basis[axis] && input <= last) {
        basis[axis] = 0;
      } else if (basis[axis]) {
        basis[axis] = result.shape[axis];
        result.shape[axis] *= 2;
      }
  return result;
}

std::optional<Layout> Layout::narrowTo(ArrayRef<int64_t> narrower) const {
  Layout result = *this;
  for (unsigned axis :
       llvm::seq<unsigned>(std::min(shape.size(), narrower.size())))
    for (Input last : {Register, Lane, Warp})
      if (result.shape[axis] > narrower[axis])
        result = result.collapse(axis, last);
  if (ArrayRef(result.shape) != narrower)
    return std::nullopt;
  return result;
}

int64_t Layout::registerIn(const Layout &narrower, int64_t number) const {
  if (narrower.shape == shape)
    return number;
  Coord coord = apply(Register, number);
  for (unsigned axis : llvm::seq(rank()))
    if (narrower.shape[axis] != shape[axis])
      coord[axis] = 0;
  return narrower.indexOf(Register, coord);
}

llvm::hash_code heddle::hash_value(const Layout &layout) {
  llvm::hash_code hash =
      llvm::hash_combine(ArrayRef(layout.shape), layout.padding);
  for (const Coord &basis : allBases(layout))
    hash = llvm::hash_combine(hash, ArrayRef(basis));
  return hash;
}
