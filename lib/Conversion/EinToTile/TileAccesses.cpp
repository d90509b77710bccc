//===- TileAccesses.cpp - Reads, writes and faults of tiles ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileBuilder.h"
#include "heddle/Analysis/Sweeps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace heddle;

/// Subscripts in the form that the accesses of `tile` take.
struct TileBuilder::Place {
  SmallVector<Value> origin;
  SmallVector<int64_t> axes, shift;
  AxisSet spanned = 0;
  bool isRectangle = true;
};

/// Takes small constants off \p subscript, and gives their sum.
static int64_t peelShift(Value &subscript) {
  constexpr int64_t maxShift = 1024;
  Operation *op = subscript.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return 0;
  unsigned side =
      isa<arith::SubIOp>(op) || !getConstantIntValue(op->getOperand(0));
  std::optional<int64_t> step = getConstantIntValue(op->getOperand(side));
  if (!step || *step < -maxShift || *step > maxShift)
    return 0;
  subscript = op->getOperand(1 - side);
  return (isa<arith::AddIOp>(op) ? *step : -*step) + peelShift(subscript);
}

static SmallVector<Value> indicesOf(ArrayRef<TileAxis> axes) {
  return llvm::map_to_vector(axes,
                             [](const TileAxis &axis) { return axis.index; });
}

TileBuilder::Place TileBuilder::placeOf(ValueRange subscripts, bool mayShift) {
  IRMapping atOrigin = uniform;
  for (const TileAxis &axis : axes)
    if (axis.index)
      atOrigin.map(axis.index, builder.widen(axis.origin));
  Place place{{}, axesFollowedBy(subscripts, indicesOf(axes), sources, uses)};
  place.isRectangle = !llvm::is_contained(place.axes, irregular);
  for (auto [number, axis] : llvm::enumerate(place.axes)) {
    Value subscript = subscripts[number];
    place.shift.push_back(
        mayShift && place.isRectangle && axis >= 0 ? peelShift(subscript) : 0);
    if (axis == irregular) {
      axis = -1;
      place.spanned |= axesOfTile(place.origin.emplace_back(build(subscript)));
      continue;
    }
    place.spanned |= axis >= 0 ? axisBit(axis) : 0;
    Value origin = cloneSlice(builder, subscript, stage, atOrigin);
    // A subscript far outside the tensor must not wrap back into it.
    if (coordinateType.isInteger(32) && !isa<BlockArgument>(subscript))
      origin = builder.max(builder.min(origin, narrowLimit), -narrowLimit);
    place.origin.push_back(builder.convert(origin, coordinateType));
  }
  return place;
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
  if (!load || !varies(scalar) || !isPaddedWithZeros(load) ||
      (isBesideContraction &&
       llvm::is_contained(
           axesFollowedBy(load.getSubscripts(), indicesOf(axes), sources, uses),
           irregular)))
    return nullptr;

  Place place = placeOf(load.getSubscripts(), !isBesideContraction);
  if (place.isRectangle) {
    auto rectangle = tile::LoadOp::create(
        builder, load.getLoc(), tileOf(scalar.getType(), axesOf(scalar)),
        load.getTensor(), place.origin, place.axes,
        masksOf(place.axes, bool(load.getPadding())), /*width=*/1,
        tile::Caching::Plain, /*shift=*/nullptr);
    if (llvm::any_of(place.shift, llvm::identity()))
      rectangle.setShift(ArrayRef(place.shift));
    return tiles[scalar] = rectangle;
  }
  // Past the end of a row lies the next, whose reads would only cost time.
  Value mask = active && uses.uses(scalar, raggedIndex) ? active : nullptr;
  Value gather = tile::GatherOp::create(
      builder, load.getLoc(),
      tileOf(scalar.getType(), place.spanned | (mask ? axesOfTile(mask) : 0)),
      load.getTensor(), place.origin, mask, place.axes);
  return tiles[scalar] = gather;
}

/// Whether the tensor's bound along \p dimension can stand for the stage's.
static bool endsWithStage(ein::StoreOp store, unsigned dimension) {
  auto stage = store->getParentOfType<ein::StageOp>();
  auto index = dyn_cast<BlockArgument>(store.getSubscripts()[dimension]);
  return index && index.getOwner() == stage.getBody() &&
         isSameInteger(
             ein::declarationOf(store.getTensor()).getExtents()[dimension],
             stage.getExtents()[index.getArgNumber()]);
}

Operation *TileBuilder::tryStore(ein::StoreOp store) {
  OperandRange subscripts = store.getSubscripts();
  if (store.getAccumulate() || store.getChecked() || active ||
      !llvm::all_of(llvm::seq<unsigned>(subscripts.size()),
                    [&](unsigned dimension) {
                      return endsWithStage(store, dimension);
                    }) ||
      !llvm::all_of(axes, [&](const TileAxis &axis) {
        return !axis.index || llvm::count(subscripts, axis.index) == 1;
      }))
    return nullptr;
  Value value = buildOver(store.getValue(), allAxes());
  Place place = placeOf(subscripts, /*mayShift=*/false);
  return tile::StoreOp::create(builder, store.getLoc(), value,
                               store.getTensor(), place.origin, place.axes,
                               masksOf(place.axes, /*isPadded=*/false));
}

Operation *TileBuilder::buildScatter(ein::StoreOp store, Value condition) {
  Value value = buildOver(store.getValue(), allAxes());
  Place place = placeOf(store.getSubscripts(), /*mayShift=*/false);
  // A mask that varies along a run would break it up.
  AxisSet ragged = 0;
  for (auto [number, axis] : llvm::enumerate(axes))
    ragged |= axis.index && axis.end ? axisBit(number) : 0;
  for (auto [dimension, axis] : llvm::enumerate(place.axes))
    if (axis >= 0 && endsWithStage(store, dimension))
      ragged &= ~axisBit(axis);
  Value mask;
  if (condition || ragged || active)
    mask = buildFilled(condition ? condition
                                 : builder.integer(builder.getI1Type(), 1),
                       ragged, ragged, builder.zero(builder.getI1Type()));
  return tile::ScatterOp::create(
      builder, store.getLoc(), value, store.getTensor(), place.origin, mask,
      place.axes, 1, tile::Caching::Plain, store.getAccumulate());
}

/// A thread tests once for all its elements, so that no branch parts its reads.
void TileBuilder::buildFault(ein::FaultOp fault, Value condition) {
  Type type = condition.getType();
  Value faulty = buildFilled(condition, swept, allAxes(), builder.zero(type));
  auto any = tile::ReduceOp::create(
      builder, RankedTensorType::get(shapeOf(0, axesOfTile(faulty)), type),
      faulty, ValueRange());
  auto branch = scf::IfOp::create(
      builder, tile::ExtractOp::create(builder, any.getResult(0)));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  builder.clone(*fault);
  Block *body = builder.createBlock(&any.getBodyRegion(), {}, {type, type},
                                    {fault.getLoc(), fault.getLoc()});
  tile::YieldOp::create(
      builder,
      builder.make<arith::OrIOp>(body->getArgument(0), body->getArgument(1)));
}

SmallVector<Operation *> heddle::effectsIn(Block &block) {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(block), [](Operation *op) {
        return !op->getNumResults() && !op->hasTrait<OpTrait::IsTerminator>();
      });
}

void TileBuilder::buildEffects(ArrayRef<Operation *> effects) {
  SmallVector<Operation *> stores, rest;
  for (Operation *effect : effects) {
    Operation *guarded = guardedBy(effect);
    Value condition =
        guarded ? cast<scf::IfOp>(effect).getCondition() : Value();
    auto store = dyn_cast<ein::StoreOp>(guarded ? guarded : effect);
    if (Operation *rectangle = store && !guarded ? tryStore(store) : nullptr)
      stores.push_back(rectangle);
    else if (store && !store.getChecked() && !isBesideContraction)
      stores.push_back(buildScatter(store, condition));
    else if (isa_and_present<ein::FaultOp>(guarded) && !isBesideContraction)
      buildFault(cast<ein::FaultOp>(guarded), condition);
    else
      rest.push_back(effect);
  }
  if (!rest.empty())
    buildMap(nullptr, rest, allAxes());
  // A result may replace an input that another result needs.
  for (Operation *store : stores)
    store->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
}
