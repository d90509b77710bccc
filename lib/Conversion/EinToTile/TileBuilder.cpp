//===- TileBuilder.cpp - Scalars to tiles ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

TileBuilder::TileBuilder(Arithmetic &builder, ein::StageOp stage,
                         IndexUses &uses, Type coordinateType,
                         const IRMapping &scalars, ArrayRef<TileAxis> axes)
    : builder(builder), stage(stage), uses(uses),
      coordinateType(coordinateType),
      isBesideContraction(stage.getSchedule()->getMma().has_value()),
      axes(axes), uniform(scalars) {
  for (auto [number, axis] : llvm::enumerate(axes))
    if (axis.index)
      sweep(number, axis.index, axis.origin, axis.end);
  swept = 0;
}

void TileBuilder::sweep(unsigned number, Value index, Value origin, Value end) {
  axes[number].index = index;
  axes[number].origin = origin;
  axes[number].end = end;
  uniform.erase(index);
  sources.push_back(index);
  sourceAxes.push_back(axisBit(number));
  swept |= axisBit(number);
}

void TileBuilder::sweep(Value index, Value values, Value activeTile) {
  provide(index, values);
  raggedIndex = index;
  active = activeTile;
  swept |= axesOfTile(active);
}

void TileBuilder::provide(Value scalar, Value value) {
  if (!tile::isTile(value))
    return uniform.map(scalar, value);
  tiles[scalar] = value;
  sources.push_back(scalar);
  sourceAxes.push_back(axesOfTile(value));
}

AxisSet TileBuilder::axesOfTile(Value tile) {
  AxisSet set = 0;
  for (auto [number, extent] : llvm::enumerate(tile::typeOf(tile).getShape()))
    set |= extent > 1 ? axisBit(number) : 0;
  return set;
}

AxisSet TileBuilder::allAxes() const {
  AxisSet set = swept;
  for (auto [number, axis] : llvm::enumerate(axes))
    set |= axis.index ? axisBit(number) : 0;
  return set;
}

AxisSet TileBuilder::axesOf(Value scalar) {
  if (isBesideContraction)
    return allAxes();
  AxisSet set = 0;
  for (auto [source, its] : llvm::zip_equal(sources, sourceAxes))
    set |= uses.uses(scalar, source) ? its : 0;
  return set;
}

Coord TileBuilder::shapeOf(AxisSet whole, AxisSet shared) const {
  Coord shape;
  for (auto [number, axis] : llvm::enumerate(axes))
    shape.push_back(shared & axisBit(number)  ? axis.threads
                    : whole & axisBit(number) ? axis.extent
                                              : 1);
  return shape;
}

SetVector<Operation *> TileBuilder::partition(ArrayRef<Value> roots, Value own,
                                              SetVector<Value> &inputs) {
  auto isGiven = [&](Value value) {
    // A loop or a branch gets a map of its own, so that no other repeats it.
    Operation *op = value.getDefiningOp();
    if (!isBesideContraction && value != own && op && op->getNumRegions() &&
        varies(value))
      build(value);
    if (findOrLoad(value)) {
      inputs.insert(value);
      return true;
    }
    if (varies(value))
      return false;
    buildUniform(value);
    return true;
  };
  SmallVector<Operation *> needed;
  for (Value root : roots)
    if (!isGiven(root))
      needed.push_back(root.getDefiningOp());
  return backwardSlice(needed, isGiven);
}

Value TileBuilder::buildMap(Value scalar, ArrayRef<Operation *> writes,
                            AxisSet wanted, AxisSet filled, Value filler) {
  SmallVector<Value> roots;
  if (scalar)
    roots.push_back(scalar);
  for (Operation *write : writes)
    roots.append(inputsOf(write));
  SetVector<Value> inputs;
  SetVector<Operation *> ops = partition(roots, scalar, inputs);
  ops.insert_range(writes);

  // Past an end, arithmetic does no harm, but memory and loops must be spared.
  bool needsGuard =
      llvm::any_of(ops, [](Operation *op) { return !isPure(op); });
  auto operands =
      llvm::map_to_vector(inputs, [&](Value input) { return tiles[input]; });
  if (active && (needsGuard || filler))
    operands.push_back(active);
  for (Value root : roots)
    wanted |= axesOf(root);
  for (Value operand : operands)
    wanted |= axesOfTile(operand);
  filled = needsGuard ? wanted : filled & wanted;

  return tile::createMap(
      builder, shapeOf(wanted), operands,
      [&](ValueRange offsets, ValueRange elements) -> Value {
        IRMapping mapping = uniform;
        Value isInside =
            elements.size() > inputs.size() ? elements.back() : Value();
        for (auto [number, axis] : llvm::enumerate(axes)) {
          if (!axis.index || !(wanted & axisBit(number)))
            continue;
          Value position = builder.add(
              axis.origin, builder.convert(offsets[number], coordinateType));
          mapping.map(axis.index, builder.widen(position));
          if (!axis.end || !(filled & axisBit(number)))
            continue;
          // Rounded down, the test is the same for a whole run of elements.
          int64_t granule = powerOfTwoIn(
              std::gcd(IntegerAnalysis().divisorOf(axis.end), maxAccessBytes));
          isInside = builder.both(
              isInside,
              builder.less(builder.bitAnd(position, -granule), axis.end));
        }
        mapping.map(inputs, elements);

        // A map that only writes gives whether it ran.
        Type type = scalar ? scalar.getType() : builder.getI1Type();
        auto compute = [&] {
          for (Operation *op : ops)
            builder.clone(*op, mapping);
          return scalar ? mapping.lookupOrDefault(scalar)
                        : builder.integer(type, -1);
        };
        auto otherwise = [&] { return filler ? filler : builder.zero(type); };
        if (!isInside)
          return compute();
        if (!needsGuard) {
          Value value = compute();
          return builder.select(isInside, value, otherwise());
        }
        auto branch =
            scf::IfOp::create(builder, type, isInside, /*withElseRegion=*/true);
        OpBuilder::InsertionGuard guard(builder);
        builder.setInsertionPointToStart(branch.thenBlock());
        scf::YieldOp::create(builder, compute());
        builder.setInsertionPointToStart(branch.elseBlock());
        scf::YieldOp::create(builder, otherwise());
        return branch.getResult(0);
      });
}

Value TileBuilder::build(Value scalar, std::optional<unsigned> zeroedAxis) {
  if (zeroedAxis && axes[*zeroedAxis].end)
    return buildMap(scalar, {}, 0, axisBit(*zeroedAxis));
  if (Value tile = findOrLoad(scalar))
    return tile;
  Value tile = buildMap(scalar, {}, 0);
  // Later subscripts and constants are better off without a tile.
  if (!isBesideContraction && varies(scalar) && !isa<BlockArgument>(scalar))
    tiles[scalar] = tile;
  return tile;
}

Value TileBuilder::buildOver(Value scalar, AxisSet wanted) {
  Value tile = build(scalar);
  if (tile::typeOf(tile).getShape() == ArrayRef(shapeOf(wanted)))
    return tile;
  return tile::createMap(
      builder, shapeOf(wanted), tile,
      [](ValueRange, ValueRange elements) { return elements.front(); });
}
