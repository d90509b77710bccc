//===- TileOps.cpp - Verifiers of the tile dialect ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tile/Tile.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

// The generated inference of a result's type miscounts variadic operands.
static void printSameType(OpAsmPrinter &, Operation *, Type, Type) {}

static ParseResult parseSameType(OpAsmParser &, Type model, Type &type) {
  type = model;
  return success();
}

#define GET_OP_CLASSES
#include "Tile/TileOps.cpp.inc"

Side tile::sideOf(OpOperand &operand) {
  auto dot = dyn_cast<DotOp>(operand.getOwner());
  return operand.getOperandNumber() < (dot ? dot.getLhs().size() : 1) ? Lhs
                                                                      : Rhs;
}

bool tile::isNarrower(RankedTensorType narrow, RankedTensorType wide) {
  if (isa_and_present<LayoutAttr>(narrow.getEncoding()) &&
      isa_and_present<LayoutAttr>(wide.getEncoding()))
    return layoutOf(wide).narrowTo(narrow.getShape()) == layoutOf(narrow);
  return narrow.getEncoding() == wide.getEncoding() &&
         llvm::equal(narrow.getShape(), wide.getShape(),
                     [](int64_t few, int64_t many) { return many % few == 0; });
}

Value tile::createMap(ImplicitLocOpBuilder &builder, ArrayRef<int64_t> shape,
                      ValueRange inputs, MapBody body) {
  auto map = MapOp::create(
      builder, RankedTensorType::get(shape, builder.getI1Type()), inputs);
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&map.getBodyRegion());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    block->addArgument(builder.getI32Type(), builder.getLoc());
  for (Value input : inputs)
    block->addArgument(getElementTypeOrSelf(input), input.getLoc());
  Value element = body(map.getCoordinates(), map.getElements());
  YieldOp::create(builder, element);
  map.getResult().setType(RankedTensorType::get(shape, element.getType()));
  return map;
}

Value tile::createSplat(OpBuilder &builder, Location loc, RankedTensorType type,
                        Value scalar) {
  auto map = MapOp::create(builder, loc, type, ValueRange());
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&map.getBodyRegion());
  for (int64_t axis = 0; axis < type.getRank(); ++axis)
    body->addArgument(builder.getI32Type(), loc);
  YieldOp::create(builder, loc, scalar);
  return map;
}

std::optional<Access> Access::of(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case<LoadOp, StoreOp, GatherOp, ScatterOp>(
          [](auto access) { return Access(access); })
      .Default(std::nullopt);
}

std::optional<unsigned> Access::contiguousAxis() const {
  std::optional<unsigned> unit = tensor.getType().getUnit();
  if (!unit || axes[*unit] < 0)
    return std::nullopt;
  return axes[*unit];
}

LogicalResult Access::verify(Operation *op, RankedTensorType tile) const {
  ein::TensorType type = tensor.getType();
  if (origin.size() != type.getRank() || axes.size() != type.getRank() ||
      masked.size() != type.getRank() || shift.size() != type.getRank())
    return op->emitOpError("needs an origin, axis and mask for each dimension");
  if (tile.getElementType() != type.getElementType())
    return op->emitOpError("needs a tile of the tensor's element type");
  for (int64_t axis : axes)
    if (axis < -1 || axis >= tile.getRank() ||
        (axis >= 0 && llvm::count(axes, axis) > 1))
      return op->emitOpError("needs distinct axes of the tile, or -1");
  if (!llvm::isPowerOf2_64(width) || width > type.getAlign() / bytesOf(tile) ||
      (width > 1 && !contiguousAxis()))
    return op->emitOpError(
        "has a width that the tensor's strides and alignment do not allow");
  for (Value operand : llvm::concat<Value>(
           origin, ValueRange(mask ? ArrayRef(mask) : ArrayRef<Value>()))) {
    if (!isTile(operand))
      continue;
    if (!isNarrower(typeOf(operand), tile) ||
        !typeOf(operand).getElementType().isInteger(operand == mask ? 1 : 64))
      return op->emitOpError("needs subscripts of i64 and a mask of i1 that "
                             "broadcast to its tile");
    if (width > 1 && typeOf(operand).getDimSize(*contiguousAxis()) > 1)
      return op->emitOpError(
          "has a subscript or a mask that varies within a run");
  }
  auto layout = dyn_cast_if_present<LayoutAttr>(tile.getEncoding());
  if (layout && layout.getLayout().isOpaque())
    return op->emitOpError("cannot address the elements of an opaque layout");
  return success();
}

LogicalResult LaunchOp::verifyRegions() {
  if (getBody()->getNumArguments() != 1)
    return emitOpError("needs a body that takes the block's number");
  if (!llvm::isPowerOf2_64(getWarps()) || getWarps() > 32)
    return emitOpError("needs a power of two of warps, at most 32");
  auto fits = [&](Value value) {
    if (!isTile(value) || !hasLayout(value))
      return true;
    const Layout &layout = layoutOf(value);
    return !layout.isShared() &&
           ArrayRef(layout.shape) == typeOf(value).getShape() &&
           layout.count(Layout::Warp) == int64_t(getWarps());
  };
  return failure(walk([&](Operation *op) -> WalkResult {
                   if (llvm::all_of(op->getResults(), fits))
                     return success();
                   return op->emitOpError(
                       "needs a register layout of the tile's shape over the "
                       "launch's warps");
                 }).wasInterrupted());
}

LogicalResult LoadOp::verify() {
  return Access(*this).verify(*this, typeOf(getResult()));
}

LogicalResult StoreOp::verify() {
  return Access(*this).verify(*this, typeOf(getValue()));
}

LogicalResult GatherOp::verify() {
  return Access(*this).verify(*this, typeOf(getResult()));
}

LogicalResult ScatterOp::verify() {
  if (getAccumulate() && (getWidth() > 1 || bytesOf(getValue().getType()) < 4))
    return emitOpError("accumulates only single elements of 32 or 64 bits");
  return Access(*this).verify(*this, typeOf(getValue()));
}

/// Checks that a body takes one element of each operand last, and yields one
/// of the result.
static LogicalResult verifyScalarBody(Operation *op, Block &body,
                                      size_t leading) {
  auto elementTypes = llvm::map_range(op->getOperandTypes(), [](Type type) {
    return getElementTypeOrSelf(type);
  });
  if (body.getNumArguments() != leading + op->getNumOperands() ||
      !llvm::equal(llvm::drop_begin(body.getArgumentTypes(), leading),
                   elementTypes))
    return op->emitOpError(
        "has a body whose arguments do not match the operands");
  auto yield = dyn_cast<YieldOp>(body.back());
  if (!yield || yield.getValues().getTypes() !=
                    TypeRange(getElementTypeOrSelf(op->getResult(0))))
    return op->emitOpError("must yield one element of the result");
  return success();
}

LogicalResult MapOp::verifyRegions() {
  RankedTensorType type = typeOf(getResult());
  for (Value input : getInputs())
    if (!isNarrower(typeOf(input), type))
      return emitOpError(
          "needs inputs of the result's shape and layout, or narrower ones");
  if (failed(verifyScalarBody(*this, *getBody(), type.getRank())))
    return failure();
  if (hasLayout(getResult()) && layoutOf(type).isOpaque() &&
      !llvm::all_of(getCoordinates(),
                    [](Value value) { return value.use_empty(); }))
    return emitOpError("cannot know the coordinates in an opaque layout");
  return success();
}

/// Checks that \p op merges tuples with the element types of its results, and
/// that each of \p tuples is empty or such a tuple, of one shape and layout.
static LogicalResult verifyMerging(Operation *op, ArrayRef<ValueRange> tuples) {
  auto elementsOf = [](ValueRange tiles) {
    return llvm::map_to_vector(
        tiles, [](Value tile) { return getElementTypeOrSelf(tile); });
  };
  SmallVector<Type> states = elementsOf(op->getResults()), twoStates = states;
  twoStates.append(states);
  Block &body = op->getRegion(0).front();
  auto yield = dyn_cast<YieldOp>(body.back());
  if (tuples.front().empty() ||
      !llvm::equal(body.getArgumentTypes(), twoStates) || !yield ||
      !llvm::equal(yield.getOperandTypes(), states))
    return op->emitOpError("needs a body that merges two tuples of states");
  for (ValueRange tuple : tuples)
    if (!tuple.empty() &&
        (elementsOf(tuple) != states ||
         !llvm::all_equal(llvm::map_range(tuple, [&](Value tile) {
           return typeOf(tile).clone(states.front());
         }))))
      return op->emitOpError(
          "needs tuples of its states, each of one shape and layout");
  return success();
}

LogicalResult ReduceOp::verifyRegions() {
  if (failed(verifyMerging(*this, {getInputs(), getInits(), getResults()})))
    return failure();
  if (!getInits().empty() && getInits().getTypes() != getResultTypes())
    return emitOpError("needs inits of the results' types");

  RankedTensorType source = typeOf(getInputs().front()),
                   result = typeOf(getResult(0));
  if (!isNarrower(result, source))
    return emitOpError("needs results that are narrower than its inputs");
  return success();
}

LogicalResult ScanOp::verifyRegions() {
  if (failed(verifyMerging(*this, {getInputs(), getInits(), getTotals()})))
    return failure();
  RankedTensorType type = typeOf(getResult(0));
  if (getInputs().getTypes() != getResultTypes() || getInits().empty() ||
      getAxis() >= uint64_t(type.getRank()))
    return emitOpError(
        "needs inits, results of its inputs' types, and an axis of them");
  if (!isNarrower(typeOf(getInits().front()), type) ||
      typeOf(getInits().front()).getDimSize(getAxis()) != 1)
    return emitOpError("needs inits with one element along the axis");
  if (hasLayout(getResult(0)) &&
      layoutOf(type).contiguity(getAxis()) *
              layoutOf(type).threadsAlong(getAxis()) !=
          type.getDimSize(getAxis()))
    return emitOpError(
        "needs a layout with one run for each thread along the axis");
  return success();
}

LogicalResult ExtractOp::verify() {
  if (hasLayout(getSource()) &&
      layoutOf(getSource()).count(Layout::Register) != 1)
    return emitOpError("needs a tile of which each thread holds one element");
  return success();
}

/// Checks the shapes, and that operands with a layout have the \p expected one.
static LogicalResult verifyContraction(
    Operation *op,
    function_ref<bool(const Layout &, const Layout &, Side)> expected) {
  Value accumulator = accumulatorOf(op).get();
  if (!llvm::all_of(op->getOperands(),
                    [](Value tile) { return typeOf(tile).getRank() == 2; }))
    return op->emitOpError("needs tiles of rank 2");
  int64_t depth = typeOf(op->getOperand(0)).getDimSize(1);
  for (OpOperand &operand : op->getOpOperands().drop_back()) {
    Side side = sideOf(operand);
    RankedTensorType type = typeOf(operand.get());
    if (type.getDimSize(side) != typeOf(accumulator).getDimSize(side) ||
        type.getDimSize(reductionAxisOf(side)) != depth)
      return op->emitOpError(
          "needs operands of M x K and K x N for a result of M x N");
    if (hasLayout(operand.get()) && hasLayout(accumulator) &&
        !expected(layoutOf(type), layoutOf(accumulator), side))
      return op->emitOpError(
          "has an operand whose layout does not suit the accumulator's");
  }
  return success();
}

LogicalResult DotOp::verifyRegions() {
  if (getLhs().empty() || getRhs().empty())
    return emitOpError("needs an operand on each side");
  if (getAccumulator().getType() != getType())
    return emitOpError("needs a result of the accumulator's type");
  if (failed(verifyScalarBody(*this, *getBody(), 0)))
    return failure();
  return verifyContraction(*this, [](const Layout &operand,
                                     const Layout &accumulator, Side side) {
    return operand == blockOperandLayout(accumulator, side,
                                         operand.shape[reductionAxisOf(side)]);
  });
}

LogicalResult MmaOp::verify() {
  if (getInstruction() == ein::Mma::None)
    return emitOpError("needs a matrix instruction");
  if (getInstruction() == ein::Mma::Wmma &&
      (!getRows() || getRows()->size() != 2))
    return emitOpError("needs to know how the rows of its fragments ran");
  return verifyContraction(
      *this, [&](const Layout &operand, const Layout &accumulator, Side side) {
        if (getInstruction() != ein::Mma::Sync)
          return operand.isOpaque() == (getInstruction() == ein::Mma::Wmma);
        return operand == mmaOperandLayout(accumulator, side,
                                           operand.shape[reductionAxisOf(side)],
                                           4 / bytesOf(getLhs().getType()));
      });
}

LogicalResult ShareOp::verify() {
  Coord shape(typeOf(getResult()).getShape());
  if (getRows() >= shape.size() || getCluster() >= shape.size())
    return emitOpError("names an axis that the tile lacks");
  if (getCluster())
    shape[*getCluster()] = 1;
  if (typeOf(getSource()).getShape() != ArrayRef(shape))
    return emitOpError("cannot change the tile's shape");
  if (getStaging().getArrangement() == ein::Arrangement::None)
    return emitOpError("needs an arrangement in shared memory");
  return success();
}

std::optional<SmallVector<std::pair<unsigned, unsigned>>>
ShuffleOp::getTrades() {
  Layout layout = layoutOf(getSource());
  const Layout &target = layoutOf(getResult());
  if (target.isShared() || layout.isShared())
    return std::nullopt;
  Layout::Bases &registers = layout.bases[Layout::Register];
  SmallVector<std::pair<unsigned, unsigned>> trades;
  for (auto [bit, lane] : llvm::enumerate(layout.bases[Layout::Lane])) {
    Coord *wanted = llvm::find(registers, target.bases[Layout::Lane][bit]);
    if (wanted == registers.end())
      continue;
    trades.emplace_back(bit, wanted - registers.begin());
    std::swap(lane, *wanted);
  }
  if (layout != target)
    return std::nullopt;
  return trades;
}

LogicalResult ShuffleOp::verify() {
  if (!hasLayout(getSource()) || !hasLayout(getResult()) || !getTrades())
    return emitOpError("can only trade lane bases for register bases");
  return success();
}
