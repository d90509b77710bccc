//===- Sample.cpp - The tiles that a large check compares -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sample.h"

#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"

using namespace heddle;
using namespace heddle::reference;

Sample::Sample(std::span<const int64_t> tensorShape, int64_t interiorTiles,
               uint64_t seed)
    : isVector(tensorShape.size() == 1), seed(seed),
      shape(tensorShape.begin(), tensorShape.end()) {
  if (isVector)
    shape.push_back(1);
  grid = shape;
  for (int64_t &extent : std::span(grid).last(2))
    extent = (extent - 1) / tileSize + 1;

  // A vector's only edges are its ends.
  for (size_t along = isVector; along < grid.size(); ++along)
    addEdges(along, 0, 0);
  for (int64_t i = 0; i < interiorTiles; ++i)
    tiles.push_back(int64_t(randomBits(seed, i) % countElements(grid)));
  llvm::sort(tiles);
  tiles.erase(llvm::unique(tiles), tiles.end());
}

/// Adds the tiles that are first or last in every dimension but one.
void Sample::addEdges(size_t along, size_t dimension, int64_t prefix) {
  if (dimension == grid.size())
    return tiles.push_back(prefix);
  int64_t extent = grid[dimension];
  int64_t step = dimension == along ? 1 : std::max<int64_t>(extent - 1, 1);
  for (int64_t i = 0; i < extent; i += step)
    addEdges(along, dimension + 1, prefix * extent + i);
}

Sample::Row Sample::rowOf(int64_t tile, int turn) const {
  std::vector<int64_t> position = positionOf(grid, tiles[tile]);
  int64_t &row = position.end()[-2], &column = position.back();
  int64_t numRows = shape.end()[-2];
  row *= tileSize;
  column *= tileSize;
  int64_t height = std::min<int64_t>(tileSize, numRows - row);
  if (turn >= height)
    return {};

  // Tiles side by side take the same row, as rows often share their `let`s.
  uint64_t start = randomBits(seed, tiles[tile] / grid.back()) % tileSize;
  if (row + height == numRows)
    start = height - 1;
  else if (row == 0)
    start = 0;
  row += int64_t(start + turn) % height;
  auto count = int(std::min<int64_t>(tileSize, shape.back() - column));
  if (isVector)
    position.pop_back();
  return {position, count};
}
