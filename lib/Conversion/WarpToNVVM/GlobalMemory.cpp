//===- GlobalMemory.cpp - Accesses to tensors -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace heddle;
using tile::Access;

using TensorValue = TypedValue<ein::TensorType>;

static Value addressOf(Emitter &emitter, TensorValue tensor) {
  return emitter.onHost<warp::AddressOp>(emitter.pointerType(Global), tensor);
}

/// The type of an offset into \p tensor. A contraction gains nothing by 32
/// bits, as its addresses are computed outside its loop.
static Type offsetTypeOf(Emitter &emitter, TensorValue tensor) {
  tile::LaunchOp launch = emitter.launch();
  bool isNarrow =
      cast<ein::KernelOp>(launch->getParentOp()).getNarrowOffsets() &&
      !ein::declarationOf(tensor).getTemporary() &&
      !launch.getSchedule().getMma();
  return emitter.getIntegerType(isNarrow ? 32 : 64);
}

/// The offset of \p steps along each dimension; a null step is 0.
static Value offsetOf(Emitter &emitter, TensorValue tensor,
                      ArrayRef<Value> steps) {
  Type type = offsetTypeOf(emitter, tensor);
  Value offset = emitter.zero(type);
  for (auto [dimension, step] : llvm::enumerate(steps)) {
    if (!step)
      continue;
    Value stride = dimension == tensor.getType().getUnit()
                       ? emitter.i64(1)
                       : emitter.onHost<ein::StrideOp>(tensor, dimension);
    offset = emitter.add(offset, emitter.mul(emitter.convert(step, type),
                                             emitter.convert(stride, type)));
  }
  return offset;
}

static Value advance(Emitter &emitter, Value pointer, TensorValue tensor,
                     Value offset) {
  return emitter.advance(pointer, emitter.widen(offset),
                         tile::bytesOf(tensor.getType().getElementType()));
}

namespace {
/// The addresses and masks of a thread's elements of an access. The thread's,
/// the origin's and each register's share of an address are added one at a
/// time, so that the first leaves loops and the last becomes an immediate.
class TileAddresses {
public:
  /// Where an element lies, beyond the thread's own coordinate.
  struct Place {
    Coord steps;
    /// The origin along each dimension, and last the mask, where it is a tile.
    SmallVector<const void *> varying;

    bool operator<(const Place &other) const {
      return std::tie(steps, varying) < std::tie(other.steps, other.varying);
    }
    Value operator[](size_t number) const {
      return Value::getFromOpaquePointer(varying[number]);
    }
  };

  /// \p parts has those of each origin and of the mask, if any is a tile.
  TileAddresses(Emitter &emitter, const Access &access, const Layout &layout,
                ArrayRef<ValueRange> parts = {})
      : emitter(emitter), access(access), layout(layout),
        operands(access.origin) {
    operands.push_back(access.mask);
    for (auto [number, operand] : llvm::enumerate(operands))
      elements.push_back(
          operand && tile::isTile(operand)
              ? emitter.toElements(parts[number], tile::typeOf(operand))
              : Values());
    for (auto [dimension, axis] : llvm::enumerate(access.axes)) {
      own.push_back(axis < 0 ? Value()
                             : emitter.threadCoordinate(layout, axis));
      origin.push_back(!elements[dimension].empty() ? Value()
                       : parts.empty()              ? operands[dimension]
                                                    : parts[dimension].front());
    }
    start = addressOf(emitter, access.tensor);
    pending = emitter.zero(offsetTypeOf(emitter, access.tensor));
    for (ArrayRef<Value> steps : {own, origin})
      std::tie(start, pending) = add(steps);
  }

  /// The longest run that the access and the layout allow.
  int64_t width() const {
    std::optional<unsigned> axis = access.contiguousAxis();
    return axis ? std::min(access.width, layout.contiguity(*axis)) : 1;
  }

  void
  forEachRun(function_ref<void(const Coord &, ArrayRef<int64_t>)> visit) const {
    heddle::forEachRun(layout, access.contiguousAxis().value_or(0), width(),
                       visit);
  }

  Place placeOf(int64_t number) const {
    Coord coord = layout.apply(Layout::Register, number);
    Place place;
    for (auto [axis, shift] : llvm::zip_equal(access.axes, access.shift))
      place.steps.push_back(shift + (axis < 0 ? 0 : coord[axis]));
    for (auto [operand, values] : llvm::zip_equal(operands, elements))
      place.varying.push_back(
          values.empty()
              ? nullptr
              : values[layout.registerIn(tile::layoutOf(operand), number)]
                    .getAsOpaquePointer());
    return place;
  }

  Value at(const Place &place) {
    Values across;
    int64_t along = 0;
    for (auto [dimension, step] : llvm::enumerate(place.steps)) {
      bool isUnit = dimension == access.tensor.getType().getUnit();
      across.push_back(step && !isUnit ? emitter.i64(step) : place[dimension]);
      along += isUnit ? step : 0;
    }
    auto [pointer, offset] = add(across);
    return emitter.advance(
        advance(emitter, pointer, access.tensor, offset),
        along * tile::bytesOf(access.tensor.getType().getElementType()));
  }

  /// Null if the element is known to be inside.
  Value maskAt(const Place &place) {
    Value mask = place[place.steps.size()];
    for (auto [dimension, step] : llvm::enumerate(place.steps)) {
      if (!access.masked[dimension])
        continue;
      Value subscript = place[dimension] ? place[dimension] : origin[dimension];
      Type type = subscript.getType();
      if (own[dimension])
        subscript = emitter.add(
            emitter.add(subscript, emitter.convert(own[dimension], type)),
            step);
      Value extent = ein::declarationOf(access.tensor).getExtents()[dimension];
      mask = emitter.both(
          mask, emitter.within(subscript, emitter.convert(extent, type)));
    }
    return mask;
  }

private:
  /// The start and the pending offset, moved by \p steps. An offset of 32 bits
  /// may wrap until it is complete, so it cannot join the pointer before.
  std::pair<Value, Value> add(ArrayRef<Value> steps) {
    Value offset = offsetOf(emitter, access.tensor, steps);
    if (offset.getType().isInteger(32))
      return {start, emitter.add(pending, offset)};
    return {advance(emitter, start, access.tensor, offset), pending};
  }

  Emitter &emitter;
  const Access &access;
  const Layout &layout;
  Values operands, own, origin;
  SmallVector<Values> elements;
  Value start, pending;
};
} // namespace

/// The parts of the origins and the mask of a gather or a scatter.
static SmallVector<ValueRange> indirectPartsOf(auto parts) {
  SmallVector<ValueRange> all(parts.getOrigin());
  all.push_back(parts.getMask());
  return all;
}

/// Each element comes from the aligned run around it, which is read only once.
static Values loadTile(Emitter &emitter, const Access &access,
                       RankedTensorType type, tile::Caching caching,
                       ArrayRef<ValueRange> parts) {
  const Layout &layout = tile::layoutOf(type);
  TileAddresses addresses(emitter, access, layout, parts);
  int64_t width = addresses.width();
  // Along a row's range, lanes that all read the same go through memory slowly.
  bool readsAhead = access.mask && (layout.broadcastThreadBits() & 1);
  std::map<TileAddresses::Place, Values> runs;
  Values elements;
  for (int64_t number : llvm::seq(layout.count(Layout::Register))) {
    TileAddresses::Place place = addresses.placeOf(number);
    int64_t position = 0;
    if (width > 1) {
      int64_t &step = place.steps[*access.tensor.getType().getUnit()];
      step -= position = llvm::mod(step, width);
    }
    Values &run = runs[place];
    if (run.empty())
      run = emitter.load(addresses.at(place), type.getElementType(), width,
                         addresses.maskAt(place), caching, readsAhead);
    elements.push_back(run[position]);
  }
  return emitter.toParts(elements, type);
}

/// A thread has seven predicates, and more masked reads than that wait for each
/// other. So a tile of many, if it lies wholly inside, is read without masks.
static Values lowerLoad(Emitter &emitter, tile::LoadOp load,
                        Parts<tile::LoadOp> parts) {
  constexpr int64_t fewReads = 16;
  Access access(load);
  RankedTensorType type = tile::typeOf(load.getResult());
  // Where a tile covers the whole row, the row's bounds remove most masks.
  bool startsRow =
      access.contiguousAxis() &&
      isZeroInteger(load.getOrigin()[*access.tensor.getType().getUnit()]);
  if (load.getCaching() == tile::Caching::Plain || load.getShift() ||
      startsRow || access.width * tile::bytesOf(type) >= 8 ||
      tile::layoutOf(type).count(Layout::Register) < fewReads * access.width ||
      !llvm::is_contained(access.masked, true))
    return loadTile(emitter, access, type, load.getCaching(),
                    parts.getOrigin());

  Value isInside;
  for (auto [origin, axis, extent] :
       llvm::zip_equal(parts.getOrigin(), access.axes,
                       ein::declarationOf(access.tensor).getExtents()))
    for (int64_t step : {int64_t(0), axis < 0 ? 0 : type.getDimSize(axis) - 1})
      isInside = emitter.both(
          isInside,
          emitter.within(emitter.add(origin.front(), step),
                         emitter.convert(extent, origin.front().getType())));
  Access unmasked = access;
  llvm::fill(unmasked.masked, false);

  auto branch = scf::IfOp::create(emitter, partTypesOf(type), isInside,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(emitter);
  // A constant read could be moved out of its branch.
  emitter.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(emitter,
                       loadTile(emitter, unmasked, type, tile::Caching::Plain,
                                parts.getOrigin()));
  emitter.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(emitter, loadTile(emitter, access, type,
                                         load.getCaching(), parts.getOrigin()));
  return branch.getResults();
}

static void storeTile(Emitter &emitter, auto store, ValueRange value,
                      ArrayRef<ValueRange> parts, bool accumulates) {
  Access access(store);
  const Layout &layout = tile::layoutOf(store.getValue());
  TileAddresses addresses(emitter, access, layout, parts);
  Values elements = emitter.toElements(value, tile::typeOf(store.getValue()));
  Value isOwner = emitter.isOwner(layout);
  addresses.forEachRun([&](const Coord &, ArrayRef<int64_t> registers) {
    TileAddresses::Place place = addresses.placeOf(registers.front());
    Value address = addresses.at(place),
          mask = emitter.both(isOwner, addresses.maskAt(place));
    if (accumulates)
      emitter.addAtomically(address, elements[registers.front()], mask);
    else
      emitter.store(address, gather(elements, registers), mask,
                    store.getCaching());
  });
}

static void lowerCopyAsync(Emitter &emitter, warp::CopyAsyncOp copy,
                           Parts<warp::CopyAsyncOp> parts) {
  Access access(copy);
  const Layout &spread = copy.getSpread().getLayout();
  warp::BufferType buffer = copy.getBuffer().getType();
  TileAddresses sources(emitter, access, spread);
  SharedAddresses targets(emitter, parts.getBuffer().front(), buffer,
                          spread.threadBases());
  emitter.when(emitter.isOwner(spread), [&] {
    sources.forEachRun([&](const Coord &coord, ArrayRef<int64_t> registers) {
      TileAddresses::Place place = sources.placeOf(registers.front());
      int64_t bytes = registers.size() * buffer.getElementBytes();
      Values arguments = {targets.at(coord), sources.at(place)};
      // What is not read from the source is filled with zeros.
      Value mask = sources.maskAt(place);
      if (mask)
        arguments.push_back(
            emitter.select(mask, emitter.i32(bytes), emitter.i32(0)));
      // Only whole sectors' halves may bypass the L1 cache.
      emitter.callIntrinsic(llvm::formatv("cp.async.{0}.shared.global.{1}{2}",
                                          bytes == maxAccessBytes ? "cg" : "ca",
                                          bytes, mask ? ".s" : ""),
                            arguments);
    });
  });
}

/// One copy for each box that is contiguous in shared memory.
static void lowerCopyTma(Emitter &emitter, warp::CopyTmaOp copy,
                         Parts<warp::CopyTmaOp> parts) {
  constexpr int64_t maxBoxExtent = 256;
  Access access(copy);
  warp::BufferType buffer = copy.getBuffer().getType();
  const Layout &layout = buffer.getLayout();
  unsigned rows = layout.rowAxis();
  int64_t swizzle = buffer.getSwizzleBytes();
  Coord box = llvm::map_to_vector<2>(layout.shape, [&](int64_t extent) {
    return std::min(powerOfTwoIn(extent), maxBoxExtent);
  });
  if (swizzle)
    box[rows] = swizzle / buffer.getElementBytes();

  int64_t unit = *access.tensor.getType().getUnit();
  SmallVector<int64_t> dimensions = {unit}, extents;
  for (int64_t dimension :
       llvm::reverse(llvm::seq<int64_t>(access.axes.size())))
    if (dimension != unit)
      dimensions.push_back(dimension);
  for (int64_t dimension : dimensions)
    extents.push_back(access.axes[dimension] < 0 ? 1
                                                 : box[access.axes[dimension]]);
  Value map = emitter.onHost<warp::TensorMapOp>(emitter.pointerType(Generic),
                                                access.tensor, dimensions,
                                                extents, swizzle);
  Value mbarrier =
      mbarrierAt(emitter, parts.getMbarriers().front(),
                 copy.getMbarriers().getType(), copy.getPosition());

  for (int64_t i = 0; i < layout.shape[0]; i += box[0])
    for (int64_t j = 0; j < layout.shape[1]; j += box[1]) {
      Coord coord = {i, j};
      Values operands = {
          emitter.advance(parts.getBuffer().front(),
                          layout.addressOf(coord) * buffer.getElementBytes()),
          map, mbarrier};
      for (int64_t dimension : dimensions)
        operands.push_back(emitter.add(
            access.origin[dimension],
            access.axes[dimension] < 0 ? 0 : coord[access.axes[dimension]]));
      emitter.instruction(
          llvm::formatv(
              "cp.async.bulk.tensor.{0}d.shared::cluster.global.mbarrier::"
              "complete_tx::bytes [$0], [$1, {{{1}}], [$2];",
              dimensions.size(), operandList(3, dimensions.size())),
          {}, operands);
    }
}

void heddle::addGlobalMemoryLowerings(Lowerings &lowerings) {
  lowerings.add<tile::LoadOp>(lowerLoad);
  lowerings.add<tile::GatherOp>(
      [](Emitter &emitter, tile::GatherOp gather, auto parts) {
        return loadTile(emitter, Access(gather), gather.getType(),
                        gather.getCaching(), indirectPartsOf(parts));
      });
  lowerings.add<tile::StoreOp>(
      [](Emitter &emitter, tile::StoreOp store, auto parts) {
        storeTile(emitter, store, parts.getValue(), parts.getOrigin(),
                  /*accumulates=*/false);
      });
  lowerings.add<tile::ScatterOp>(
      [](Emitter &emitter, tile::ScatterOp scatter, auto parts) {
        storeTile(emitter, scatter, parts.getValue(), indirectPartsOf(parts),
                  scatter.getAccumulate());
      });
  lowerings.add<warp::CopyAsyncOp>(lowerCopyAsync);
  lowerings.add<warp::CopyTmaOp>(lowerCopyTma);
}

//===----------------------------------------------------------------------===//
// Single elements
//===----------------------------------------------------------------------===//

static Value elementAddress(Emitter &emitter, auto op) {
  return advance(emitter, addressOf(emitter, op.getTensor()), op.getTensor(),
                 offsetOf(emitter, op.getTensor(), Values(op.getSubscripts())));
}

static void lowerScalarStore(Emitter &emitter, ein::StoreOp store) {
  auto map = store->getParentOfType<tile::MapOp>();
  emitter.when(map ? emitter.isOwner(tile::layoutOf(map.getResult())) : nullptr,
               [&] {
                 Value address = elementAddress(emitter, store),
                       value = store.getValue();
                 if (store.getAccumulate())
                   emitter.addAtomically(address, value, nullptr);
                 else
                   emitter.store(address, value);
               });
}

LogicalResult heddle::lowerScalarAccesses(tile::LaunchOp launch) {
  WalkResult result = launch.walk([](Operation *op) -> WalkResult {
    if (!isa<ein::EinDialect>(op->getDialect()))
      return success();
    Emitter emitter(op);
    if (auto load = dyn_cast<ein::LoadOp>(op);
        load && !load.getChecked() && !load.getPadding()) {
      load.replaceAllUsesWith(
          emitter.load(elementAddress(emitter, load), load.getType(), 1)
              .front());
    } else if (auto store = dyn_cast<ein::StoreOp>(op);
               store && !store.getChecked()) {
      lowerScalarStore(emitter, store);
    } else if (auto fault = dyn_cast<ein::FaultOp>(op)) {
      Value flag =
          emitter.onHost<warp::FaultFlagOp>(emitter.pointerType(Global));
      emitter.store(flag,
                    emitter.i32(warp::bufferNumberOf(fault.getTensor()) + 1));
    } else {
      return op->emitOpError(
          "has no instruction; run ein-expand-scalars first");
    }
    op->erase();
    return success();
  });
  return failure(result.wasInterrupted());
}
