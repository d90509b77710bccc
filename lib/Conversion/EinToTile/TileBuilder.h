//===- TileBuilder.h - Scalars to tiles -------------------------*- C++ -*-===//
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
  /// Null while no index runs along the axis.
  mlir::Value index;
  /// The index's value at the tile's start, as a coordinate.
  mlir::Value origin;
  int64_t extent;
  /// Where the index ends, as a coordinate; null if no tile reaches past it.
  mlir::Value end;
  /// The threads that share it, where there is no contraction.
  int64_t threads = 1;
};

/// A bit for each axis.
using AxisSet = uint64_t;
constexpr AxisSet axisBit(unsigned number) { return AxisSet(1) << number; }

/// The ops of \p block that are there only for what they write or raise.
llvm::SmallVector<mlir::Operation *> effectsIn(mlir::Block &block);

/// Computes scalars of a stage for a whole tile of indices at once. Beside a
/// contraction every tile has all the axes; elsewhere, only those it varies on.
///
/// A copy knows all that the original did, and so serves for an inner scope.
class TileBuilder {
public:
  /// \p scalars gives a value to each index that is not an axis.
  TileBuilder(Arithmetic &builder, ein::StageOp stage, IndexUses &uses,
              mlir::Type coordinateType, const mlir::IRMapping &scalars,
              llvm::ArrayRef<TileAxis> axes);

  /// Lets \p index run along axis \p number, from \p origin to \p end.
  void sweep(unsigned number, mlir::Value index, mlir::Value origin,
             mlir::Value end);
  /// Gives \p index the tile \p values, of which only the \p active ones count.
  void sweep(mlir::Value index, mlir::Value values, mlir::Value active);
  /// Makes later tiles use \p value, a tile or a scalar, for \p scalar.
  void provide(mlir::Value scalar, mlir::Value value);
  const TileAxis &axis(unsigned number) const { return axes[number]; }

  bool varies(mlir::Value scalar) { return uses.usesAny(scalar, sources); }
  AxisSet axesOf(mlir::Value scalar);
  static AxisSet axesOfTile(mlir::Value tile);
  /// The axes of the innermost sweeps.
  AxisSet sweptAxes() const { return swept; }
  /// The axes in \p whole have their extent, those in \p shared an element for
  /// each thread, and the others 1.
  Coord shapeOf(AxisSet whole, AxisSet shared = 0) const;

  /// The value of \p scalar, which must not vary.
  mlir::Value buildUniform(mlir::Value scalar) {
    return cloneSlice(builder, scalar, stage, uniform);
  }
  /// The tile of \p scalar. It has zeros past the end of \p zeroedAxis; past
  /// the end of the others it has any values.
  mlir::Value build(mlir::Value scalar,
                    std::optional<unsigned> zeroedAxis = {});
  /// The tile of \p scalar over at least \p wanted, with the uniform \p filler
  /// wherever an index in \p filled is past its end, or is not active.
  mlir::Value buildFilled(mlir::Value scalar, AxisSet wanted, AxisSet filled,
                          mlir::Value filler) {
    return buildMap(scalar, {}, wanted, filled, filler);
  }

  /// Does the stores and raises the faults of \p effects, after all their
  /// reads.
  void buildEffects(llvm::ArrayRef<mlir::Operation *> effects);

private:
  /// Sorts what \p roots need into the scalar ops that remain for a map's body,
  /// and the values that the map takes as input tiles or captures.
  llvm::SetVector<mlir::Operation *>
  partition(llvm::ArrayRef<mlir::Value> roots, mlir::Value own,
            llvm::SetVector<mlir::Value> &inputs);
  /// A map that runs \p writes and gives \p scalar, if there is one.
  mlir::Value buildMap(mlir::Value scalar,
                       llvm::ArrayRef<mlir::Operation *> writes, AxisSet wanted,
                       AxisSet filled = 0, mlir::Value filler = {});
  mlir::Value buildOver(mlir::Value scalar, AxisSet wanted);
  AxisSet allAxes() const;

  // These are in TileAccesses.cpp.
  struct Place;
  Place placeOf(mlir::ValueRange subscripts, bool mayShift);
  /// The tile of \p scalar if that takes no arithmetic; else null.
  mlir::Value findOrLoad(mlir::Value scalar);
  mlir::Operation *tryStore(ein::StoreOp store);
  mlir::Operation *buildScatter(ein::StoreOp store, mlir::Value condition);
  void buildFault(ein::FaultOp fault, mlir::Value condition);
  llvm::SmallVector<bool> masksOf(llvm::ArrayRef<int64_t> followed,
                                  bool isPadded);
  mlir::RankedTensorType tileOf(mlir::Type element, AxisSet spanned) const {
    return mlir::RankedTensorType::get(shapeOf(spanned), element);
  }

  Arithmetic &builder;
  ein::StageOp stage;
  IndexUses &uses;
  mlir::Type coordinateType;
  bool isBesideContraction;
  llvm::SmallVector<TileAxis, 2> axes;
  /// The values from which all variation comes, and the axes of each.
  llvm::SmallVector<mlir::Value> sources;
  llvm::SmallVector<AxisSet> sourceAxes;
  AxisSet swept = 0;
  /// In a sweep whose range differs by row, its index and a tile of `i1`.
  mlir::Value raggedIndex, active;
  /// The values that are the same all over the tile.
  mlir::IRMapping uniform;
  llvm::DenseMap<mlir::Value, mlir::Value> tiles;
};

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_EINTOTILE_TILEBUILDER_H
