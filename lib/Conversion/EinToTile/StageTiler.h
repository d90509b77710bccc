//===- StageTiler.h - A launch with a block for each tile -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_EINTOTILE_STAGETILER_H
#define HEDDLE_LIB_CONVERSION_EINTOTILE_STAGETILER_H

#include "TileBuilder.h"

namespace heddle {

/// Each builds a launch before \p stage, as its schedule says.
mlir::LogicalResult tileContractions(ein::StageOp stage);
mlir::LogicalResult tileSweeps(ein::StageOp stage);

/// What both have in common: the grid, and the block's place in it.
class StageTiler {
public:
  explicit StageTiler(ein::StageOp stage)
      : stage(stage), schedule(stage.getScheduleAttr()), builder(stage) {}

protected:
  /// Blocks that come before all others, each of which looks over `reach` tiles
  /// along the stage's index `number`.
  struct Scouts {
    unsigned number;
    int64_t reach;
  };

  /// Gives the axes of the stage's own indices their origins, and goes on in
  /// the launch. Coordinates will reach \p bounds.
  void createLaunch(llvm::ArrayRef<mlir::Value> bounds,
                    std::optional<Scouts> scouts = {});

  TileBuilder tileBuilder(const mlir::IRMapping &indices,
                          llvm::ArrayRef<TileAxis> spanned) {
    return {builder, stage, uses, coordinateType, indices, spanned};
  }
  mlir::Value materialize(mlir::Value scalar) {
    return cloneSlice(builder, scalar, stage, scalars);
  }
  mlir::Value coordinate(mlir::Value value) {
    return builder.convert(value, coordinateType);
  }
  /// The axis of the stage's index \p number, or null.
  TileAxis *axisOf(unsigned number);
  mlir::LogicalResult refuseTile(ein::ExtentAttr extent) {
    return stage.emitOpError("cannot tile '")
           << extent.getIndex() << "' as its schedule says";
  }

  ein::StageOp stage;
  ein::ScheduleAttr schedule;
  Arithmetic builder;
  IndexUses uses;
  IntegerAnalysis integers;
  mlir::Type coordinateType;
  llvm::SmallVector<TileAxis, 2> axes;
  /// The stage's values that are the same all over a block's tile.
  mlir::IRMapping scalars;
  /// The block's number in its cluster.
  mlir::Value rank;
  /// Whether the block is a scout, where there are any. Its origin is then that
  /// of its first tile.
  mlir::Value isScout;

private:
  bool hasNarrowCoordinates(llvm::SmallVector<mlir::Value> bounds);
  void placeBlock(mlir::Value block, llvm::ArrayRef<mlir::Value> counts,
                  std::optional<Scouts> scouts);
};

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_EINTOTILE_STAGETILER_H
