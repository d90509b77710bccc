//===- Sample.h - The tiles that a large check compares -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_SAMPLE_H
#define HEDDLE_LIB_REFERENCE_SAMPLE_H

#include <cstdint>
#include <span>
#include <vector>

namespace heddle::reference {

/// Tiles of 16 x 16 elements over a tensor's last two dimensions: all along the
/// tensor's edges, and some from its interior. A compiler's tiles are larger,
/// so each of those at an edge holds one of these. A vector counts as a column.
class Sample {
public:
  static constexpr int tileSize = 16;

  /// One row of a tile.
  struct Row {
    std::vector<int64_t> position;
    /// 0 if the tile has too few rows.
    int count = 0;
  };

  /// \p shape has a dimension, and none of 0.
  Sample(std::span<const int64_t> shape, int64_t interiorTiles, uint64_t seed);

  int64_t numTiles() const { return int64_t(tiles.size()); }
  /// Turns 0 to `tileSize` - 1 give each of a tile's rows once. Turn 0 has the
  /// tensor's first and last row, and otherwise starts anywhere in a tile.
  Row rowOf(int64_t tile, int turn) const;

private:
  void addEdges(size_t along, size_t dimension, int64_t prefix);

  bool isVector;
  uint64_t seed;
  /// Of at least two dimensions: in elements, and in tiles.
  std::vector<int64_t> shape, grid;
  /// Numbered in row-major order within `grid`.
  std::vector<int64_t> tiles;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_SAMPLE_H
