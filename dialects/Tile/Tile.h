//===- Tile.h - The tile dialect ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_TILE_TILE_H
#define HEDDLE_DIALECTS_TILE_TILE_H

#include "Ein/Ein.h"
#include "heddle/Layout/Constructors.h"

#include "mlir/IR/TypeUtilities.h"

#include "Tile/TileDialect.h.inc"
#include "Tile/TileEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Tile/TileAttributes.h.inc"
#define GET_OP_CLASSES
#include "Tile/TileOps.h.inc"

namespace heddle::tile {

/// The padding of the rows through which WMMA accumulators leave.
constexpr int64_t fragmentPadding = 4;
/// What a producer's thread keeps when it gives up registers.
constexpr int64_t producerRegisters = 40;

inline mlir::RankedTensorType typeOf(mlir::Value tile) {
  return mlir::cast<mlir::RankedTensorType>(tile.getType());
}

inline bool isTile(mlir::Value value) {
  return mlir::isa<mlir::RankedTensorType>(value.getType());
}

inline bool hasLayout(mlir::Value tile) {
  return mlir::isa_and_present<LayoutAttr>(typeOf(tile).getEncoding());
}

inline const Layout &layoutOf(mlir::RankedTensorType type) {
  return mlir::cast<LayoutAttr>(type.getEncoding()).getLayout();
}

inline const Layout &layoutOf(mlir::Value tile) {
  return layoutOf(typeOf(tile));
}

mlir::RankedTensorType tileType(mlir::Type element, const Layout &layout);

/// Whether \p narrow can be broadcast to, or be a reduction of, \p wide.
bool isNarrower(mlir::RankedTensorType narrow, mlir::RankedTensorType wide);

/// The bytes that one element of \p type takes in memory.
inline int64_t bytesOf(mlir::Type type) {
  return llvm::divideCeil(
      mlir::getElementTypeOrSelf(type).getIntOrFloatBitWidth(), 8);
}

/// Whether \p op is a `tile.dot` or a `tile.mma`. Both take the left operands,
/// the right ones, and last the accumulator.
inline bool isContraction(mlir::Operation *op) {
  return mlir::isa<DotOp, MmaOp>(op);
}

inline mlir::OpOperand &accumulatorOf(mlir::Operation *contraction) {
  return contraction->getOpOperands().back();
}

/// The side of a contraction's \p operand.
Side sideOf(mlir::OpOperand &operand);

/// Builds the scalar body of a map, from its coordinates and its elements.
using MapBody = llvm::function_ref<mlir::Value(mlir::ValueRange coordinates,
                                               mlir::ValueRange elements)>;

/// A map over \p shape, whose elements have the type that \p body gives.
mlir::Value createMap(mlir::ImplicitLocOpBuilder &builder,
                      llvm::ArrayRef<int64_t> shape, mlir::ValueRange inputs,
                      MapBody body);

/// A tile whose elements are all \p scalar.
mlir::Value createSplat(mlir::OpBuilder &builder, mlir::Location loc,
                        mlir::RankedTensorType type, mlir::Value scalar);

/// What loads, stores and copies have in common; see `tile.load`.
struct Access {
  template <typename AccessOp>
  explicit Access(AccessOp op)
      : tensor(op.getTensor()), origin(op.getOrigin()), axes(op.getAxes()),
        masked(axes.size(), true), shift(axes.size(), 0), width(op.getWidth()) {
    if constexpr (requires { op.getMasked(); })
      masked.assign(op.getMasked());
    if constexpr (requires { op.getMask(); })
      mask = op.getMask();
    if constexpr (requires { op.getShift(); })
      if (op.getShift())
        shift.assign(*op.getShift());
  }

  /// That of a load, a store, a gather or a scatter.
  static std::optional<Access> of(mlir::Operation *op);

  /// The tile axis that runs along the tensor's unit-stride dimension.
  std::optional<unsigned> contiguousAxis() const;
  /// Checks that \p op may move a \p tile this way.
  mlir::LogicalResult verify(mlir::Operation *op,
                             mlir::RankedTensorType tile) const;

  mlir::TypedValue<ein::TensorType> tensor;
  mlir::ValueRange origin;
  llvm::ArrayRef<int64_t> axes;
  llvm::SmallVector<bool> masked;
  llvm::SmallVector<int64_t> shift;
  /// Of a gather or a scatter; may be null.
  mlir::Value mask;
  int64_t width;
};

} // namespace heddle::tile

#endif // HEDDLE_DIALECTS_TILE_TILE_H
