//===- TileBuilder.cpp - Scalars into tiles -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

TileBuilder::TileBuilder(Arithmetic &builder, ein::StageOp stage,
                         IndexUses &uses, Type coordinateType,
                         const IRMapping &scalars, ArrayRef<TileAxis> axes)
    : builder(builder), stage(stage), uses(uses),
      coordinateType(coordinateType), axes(axes), uniform(scalars) {
  for (const TileAxis &axis : axes) {
    indices.push_back(axis.index);
    uniform.erase(axis.index);
  }
}

RankedTensorType TileBuilder::tileOf(Type element) {
  return RankedTensorType::get(
      llvm::map_to_vector(axes,
                          [](const TileAxis &axis) { return axis.extent; }),
      element);
}

SmallVector<Value> TileBuilder::originsOf(ValueRange subscripts) {
  IRMapping atOrigin = uniform;
  for (const TileAxis &axis : axes)
    atOrigin.map(axis.index, builder.widen(axis.origin));
  return llvm::map_to_vector(subscripts, [&](Value subscript) {
    Value origin = cloneSlice(builder, subscript, stage, atOrigin);
    // A subscript far outside the tensor must not wrap back into it.
    if (coordinateType.isInteger(32) && !isa<BlockArgument>(subscript))
      origin = builder.max(builder.min(origin, narrowLimit), -narrowLimit);
    return builder.convert(origin, coordinateType);
  });
}

SmallVector<bool> TileBuilder::masksOf(ArrayRef<int64_t> followed,
                                       bool isPadded) {
  return llvm::map_to_vector(followed, [&](int64_t axis) {
    return isPadded || (axis >= 0 && axes[axis].end);
  });
}

Value TileBuilder::findOrLoad(Value scalar) {
  if (Value known = tiles.lookup(scalar))
    return known;
  auto load = scalar.getDefiningOp<ein::LoadOp>();
  if (!load || !uses.usesAny(scalar, indices))
    return nullptr;
  std::optional<SmallVector<int64_t>> followed =
      matchRectangle(load, indices, uses);
  if (!followed)
    return nullptr;
  SmallVector<bool> masks = masksOf(*followed, bool(load.getPadding()));
  return tiles[scalar] = tile::LoadOp::create(
             builder, load.getLoc(), tileOf(scalar.getType()), load.getTensor(),
             originsOf(load.getSubscripts()), *followed, masks);
}

SetVector<Operation *> TileBuilder::partition(ArrayRef<Value> roots,
                                              SetVector<Value> &inputs) {
  auto isGiven = [&](Value value) {
    if (findOrLoad(value)) {
      inputs.insert(value);
      return true;
    }
    if (uses.usesAny(value, indices))
      return false;
    cloneSlice(builder, value, stage, uniform);
    return true;
  };
  SmallVector<Operation *> needed;
  for (Value root : roots)
    if (!isGiven(root))
      needed.push_back(root.getDefiningOp());
  return backwardSlice(needed, isGiven);
}

Value TileBuilder::buildMap(Value scalar, ArrayRef<Operation *> writes,
                            std::optional<unsigned> zeroedAxis) {
  SmallVector<Value> roots;
  if (scalar)
    roots.push_back(scalar);
  for (Operation *write : writes)
    roots.append(inputsOf(write));
  SetVector<Value> inputs;
  SetVector<Operation *> ops = partition(roots, inputs);
  ops.insert_range(writes);

  // A map that only writes gives whether it ran.
  Type type = scalar ? scalar.getType() : builder.getI1Type();
  auto map = tile::MapOp::create(
      builder, tileOf(type),
      llvm::map_to_vector(inputs, [&](Value input) { return tiles[input]; }));
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&map.getBodyRegion());
  IRMapping mapping = uniform;

  // Past an end, arithmetic does no harm, but memory and loops must be spared.
  bool needsGuard =
      llvm::any_of(ops, [](Operation *op) { return !isPure(op); });
  Value isInside;
  for (auto [number, axis] : llvm::enumerate(axes)) {
    Value offset = body->addArgument(builder.getI32Type(), builder.getLoc());
    Value position =
        builder.add(axis.origin, builder.convert(offset, coordinateType));
    mapping.map(axis.index, builder.widen(position));
    if (axis.end && (needsGuard || number == zeroedAxis))
      isInside = builder.both(isInside, builder.less(position, axis.end));
  }
  for (Value input : inputs)
    mapping.map(input, body->addArgument(input.getType(), input.getLoc()));

  auto compute = [&] {
    for (Operation *op : ops)
      builder.clone(*op, mapping);
    return scalar ? mapping.lookupOrDefault(scalar) : builder.integer(type, -1);
  };
  Value result;
  if (!isInside) {
    result = compute();
  } else if (!needsGuard) {
    Value value = compute();
    result = builder.select(isInside, value, builder.zero(type));
  } else {
    auto branch =
        scf::IfOp::create(builder, type, isInside, /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder, compute());
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, builder.zero(type));
    builder.setInsertionPointAfter(branch);
    result = branch.getResult(0);
  }
  tile::YieldOp::create(builder, result);
  return map;
}

Value TileBuilder::build(Value scalar, std::optional<unsigned> zeroedAxis) {
  if (!zeroedAxis || !axes[*zeroedAxis].end)
    if (Value tile = findOrLoad(scalar))
      return tile;
  return buildMap(scalar, {}, zeroedAxis);
}

bool TileBuilder::tryStore(ein::StoreOp store) {
  if (store.getAccumulate() || store.getChecked())
    return false;
  // The tensor's bounds can stand for the stage's only if they are the same.
  SmallVector<int64_t> followed;
  for (auto [subscript, extent] :
       llvm::zip_equal(store.getSubscripts(),
                       ein::declarationOf(store.getTensor()).getExtents())) {
    auto index = dyn_cast<BlockArgument>(subscript);
    if (!index ||
        !isSameInteger(extent, stage.getExtents()[index.getArgNumber()]))
      return false;
    Value *axis = llvm::find(indices, subscript);
    followed.push_back(axis == indices.end() ? -1 : axis - indices.begin());
  }
  if (!llvm::all_of(indices, [&](Value index) {
        return llvm::count(store.getSubscripts(), index) == 1;
      }))
    return false;
  Value value = build(store.getValue());
  tile::StoreOp::create(builder, store.getLoc(), value, store.getTensor(),
                        originsOf(store.getSubscripts()), followed,
                        masksOf(followed, /*isPadded=*/false));
  return true;
}

static bool writesTensor(Operation *op) {
  return op->walk([](ein::StoreOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

void TileBuilder::buildWrites() {
  SmallVector<Operation *> writes;
  for (Operation &op : *stage.getBody())
    if (writesTensor(&op))
      writes.push_back(&op);
  if (writes.empty())
    return;
  auto store = dyn_cast<ein::StoreOp>(writes.front());
  if (writes.size() > 1 || !store || !tryStore(store))
    buildMap(nullptr, writes, std::nullopt);
}
