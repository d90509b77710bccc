//===- SweepTiler.h - Stages that become sweeps -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_EINTOTILE_SWEEPTILER_H
#define HEDDLE_LIB_CONVERSION_EINTOTILE_SWEEPTILER_H

#include "StageTiler.h"
#include "heddle/Analysis/Sweeps.h"

namespace heddle {

/// Tiles a stage with no contraction; see heddle/Analysis/Sweeps.h.
class SweepTiler : StageTiler {
public:
  using StageTiler::StageTiler;

  mlir::LogicalResult run();

private:
  using Tiles = llvm::SmallVector<mlir::Value>;
  /// One step of a sweep, from the tiles that it carries to the next ones.
  using Step = llvm::function_ref<Tiles(TileBuilder &, mlir::ValueRange)>;

  mlir::LogicalResult findTileAxes();
  /// The axes along which the range of \p sweep differs.
  AxisSet raggedAxesOf(const Sweep &sweep);
  AxisSet innerAxesOf(const Sweep &sweep);
  /// A builder for the tile at the axes' origins.
  TileBuilder startTile();
  void buildTile(TileBuilder rows);

  Tiles loopOver(TileBuilder &outer, llvm::ArrayRef<Sweep::Range> ranges,
                 mlir::ValueRange carried, Step step, bool isReverse = false);
  Tiles
  buildLoop(mlir::Value start, mlir::Value end, mlir::ValueRange carried,
            llvm::function_ref<Tiles(mlir::Value, mlir::ValueRange)> body);
  void buildSweep(TileBuilder &rows, const Sweep &sweep);
  void buildElements(TileBuilder &rows, const Sweep &own);

  // The states of a sweep. A loop of a scatter has none.
  Tiles startStates(TileBuilder &tiles, const Sweep &sweep,
                    llvm::ArrayRef<int64_t> shape);
  /// Merges a tile of terms into \p states, or does the loop's writes.
  Tiles addTerms(TileBuilder &terms, const Sweep &sweep, AxisSet kept,
                 mlir::ValueRange states);
  Tiles buildTerms(TileBuilder &terms, ein::ReduceOp reduce, AxisSet kept,
                   mlir::ValueRange scalars);
  Tiles buildReduce(ein::ReduceOp model, mlir::ValueRange inputs,
                    mlir::ValueRange inits, llvm::ArrayRef<int64_t> shape,
                    bool acrossCluster = false);
  /// A reduction of each input by itself, with the op \p OpT.
  template <typename OpT>
  mlir::Value reduceWith(mlir::Value input, mlir::Value init,
                         llvm::ArrayRef<int64_t> shape);
  void copyMerge(ein::ReduceOp model, mlir::Region &body);
  /// Merges two tuples element by element, where \p condition holds of the
  /// coordinates, if it is given.
  Tiles
  mergeTiles(ein::ReduceOp model, mlir::ValueRange states,
             mlir::ValueRange others,
             llvm::function_ref<mlir::Value(mlir::ValueRange)> condition = {});

  // These are in RaggedSweeps.cpp.
  Tiles buildRagged(TileBuilder &rows, const Sweep &sweep, AxisSet kept);
  bool canShareLongRows(const Sweep &sweep);
  /// The extent of the sweep's only inner axis, and its terms in a row's head.
  int64_t extentOf(const Sweep &sweep);
  int64_t headOf(const Sweep &sweep);
  /// The length above which a row is a giant.
  int64_t giantOf(const Sweep &sweep);
  mlir::Value buildLengths(TileBuilder &rows, const Sweep &sweep,
                           AxisSet spanned);
  /// One more than the number of the tile's last long row, or 0; one more than
  /// any row's if there is a giant.
  mlir::Value findLongRows(TileBuilder &rows, const Sweep &sweep);
  /// The tiles that a scout must visit, counted from its first.
  std::pair<mlir::Value, mlir::Value> scoutAhead(const Sweep &sweep);
  void buildScouted(llvm::ArrayRef<mlir::Value> bounds);
  Tiles buildLongRows(TileBuilder &rows, const Sweep &sweep, AxisSet kept,
                      mlir::ValueRange results);

  llvm::SmallVector<Sweep> sweeps;
  /// The axis of each index that has one.
  llvm::DenseMap<mlir::Value, unsigned> axisNumbers;
  /// The quotients that are the same all over a tile.
  llvm::SmallVector<ein::FloorDivOp> quotients;
  /// The sweep for whose giant rows scouts look, and what `findLongRows` gave.
  const Sweep *scouted = nullptr;
  mlir::Value scoutedLongRows;
};

template <typename OpT>
mlir::Value SweepTiler::reduceWith(mlir::Value input, mlir::Value init,
                                   llvm::ArrayRef<int64_t> shape) {
  mlir::Type type = mlir::getElementTypeOrSelf(input);
  auto reduce = tile::ReduceOp::create(
      builder, mlir::RankedTensorType::get(shape, type), input,
      init ? mlir::ValueRange(init) : mlir::ValueRange());
  mlir::OpBuilder::InsertionGuard guard(builder);
  mlir::Block *body =
      builder.createBlock(&reduce.getBodyRegion(), {}, {type, type},
                          {input.getLoc(), input.getLoc()});
  tile::YieldOp::create(
      builder, builder.make<OpT>(body->getArgument(0), body->getArgument(1)));
  return reduce.getResult(0);
}

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_EINTOTILE_SWEEPTILER_H
