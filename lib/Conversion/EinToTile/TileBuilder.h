//===- TileBuilder.h - Scalars into tiles ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_EINTOTILE_TILEBUILDER_H
#define HEDDLE_LIB_CONVERSION_EINTOTILE_TILEBUILDER_H

#include "heddle/Analysis/Arithmetic.h"
#include "heddle/Analysis/Contraction.h"

namespace heddle {

/// An index that a tile spans.
struct TileAxis {
  mlir::Value index;
  /// The index's value at the tile's start, as a coordinate.
  mlir::Value origin;
  int64_t extent;
  /// Where the index ends, as a coordinate; null if no tile reaches past it.
  mlir::Value end;
};

/// Computes scalars of a stage for a whole tile of indices at once.
class TileBuilder {
public:
  /// \p scalars gives a value to each index that is not an axis.
  TileBuilder(Arithmetic &builder, ein::StageOp stage, IndexUses &uses,
              mlir::Type coordinateType, const mlir::IRMapping &scalars,
              llvm::ArrayRef<TileAxis> axes);

  /// Makes later tiles use \p tile for \p scalar.
  void provide(mlir::Value scalar, mlir::Value tile) { tiles[scalar] = tile; }

  /// The tile of \p scalar. It has zeros past the end of \p zeroedAxis; past
  /// the end of the others it has any values.
  mlir::Value build(mlir::Value scalar,
                    std::optional<unsigned> zeroedAxis = {});

  /// Does all that the stage's body writes.
  void buildWrites();

private:
  /// Sorts what \p roots need into the scalar ops that remain for a map's body,
  /// and the values that the map takes as input tiles or captures.
  llvm::SetVector<mlir::Operation *>
  partition(llvm::ArrayRef<mlir::Value> roots,
            llvm::SetVector<mlir::Value> &inputs);
  /// A map that runs \p writes and gives \p scalar, if there is one.
  mlir::Value buildMap(mlir::Value scalar,
                       llvm::ArrayRef<mlir::Operation *> writes,
                       std::optional<unsigned> zeroedAxis);
  /// The tile of \p scalar if that takes no arithmetic; else null.
  mlir::Value findOrLoad(mlir::Value scalar);
  bool tryStore(ein::StoreOp store);

  llvm::SmallVector<mlir::Value> originsOf(mlir::ValueRange subscripts);
  llvm::SmallVector<bool> masksOf(llvm::ArrayRef<int64_t> followed,
                                  bool isPadded);
  mlir::RankedTensorType tileOf(mlir::Type element);

  Arithmetic &builder;
  ein::StageOp stage;
  IndexUses &uses;
  mlir::Type coordinateType;
  llvm::SmallVector<TileAxis, 2> axes;
  llvm::SmallVector<mlir::Value, 2> indices;
  /// The values that are the same all over the tile.
  mlir::IRMapping uniform;
  llvm::DenseMap<mlir::Value, mlir::Value> tiles;
};

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_EINTOTILE_TILEBUILDER_H
