//===- GlobalMemory.cpp - Accesses to tensors -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace heddle;
using tile::Access;

using TensorValue = TypedValue<ein::TensorType>;

static Value addressOf(Emitter &emitter, TensorValue tensor) {
  return emitter.onHost<warp::AddressOp>(emitter.pointerType(Global), tensor);
}

/// Moves \p pointer by \p steps along each dimension; a null step is 0.
static Value advance(Emitter &emitter, Value pointer, TensorValue tensor,
                     ArrayRef<Value> steps) {
  Value offset = emitter.i64(0);
  for (auto [dimension, step] : llvm::enumerate(steps)) {
    if (!step)
      continue;
    Value stride = dimension == tensor.getType().getUnit()
                       ? emitter.i64(1)
                       : emitter.onHost<ein::StrideOp>(tensor, dimension);
    offset = emitter.add(offset, emitter.mul(emitter.widen(step), stride));
  }
  return emitter.advance(pointer, offset,
                         tile::bytesOf(tensor.getType().getElementType()));
}

namespace {
/// The addresses and masks of a thread's elements of a rectangle. The thread's,
/// the origin's and each register's share of an address are added one at a
/// time, so that the first leaves loops and the last becomes an immediate.
class TileAddresses {
public:
  TileAddresses(Emitter &emitter, const Access &access, const Layout &layout)
      : emitter(emitter), access(access) {
    for (int64_t axis : access.axes)
      own.push_back(axis < 0 ? Value()
                             : emitter.threadCoordinate(layout, axis));
    start =
        advance(emitter, addressOf(emitter, access.tensor), access.tensor, own);
    start = advance(emitter, start, access.tensor, Values(access.origin));
  }

  /// How far \p coord moves each subscript.
  Coord stepsOf(const Coord &coord) const {
    return llvm::map_to_vector<2>(
        access.axes, [&](int64_t axis) { return axis < 0 ? 0 : coord[axis]; });
  }

  Value at(const Coord &coord) {
    Values across;
    int64_t along = 0;
    for (auto [dimension, step] : llvm::enumerate(stepsOf(coord))) {
      bool isUnit = dimension == access.tensor.getType().getUnit();
      across.push_back(step && !isUnit ? emitter.i64(step) : Value());
      along += isUnit ? step : 0;
    }
    return emitter.advance(
        advance(emitter, start, access.tensor, across),
        along * tile::bytesOf(access.tensor.getType().getElementType()));
  }

  /// Null if the element is known to be inside.
  Value maskAt(const Coord &coord) {
    Value mask;
    for (auto [dimension, step] : llvm::enumerate(stepsOf(coord))) {
      if (!access.masked[dimension])
        continue;
      Value subscript = access.origin[dimension];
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
  Emitter &emitter;
  const Access &access;
  Values own;
  Value start;
};
} // namespace

static void
forEachRun(const Access &access, const Layout &layout,
           function_ref<void(const Coord &, ArrayRef<int64_t>)> visit) {
  std::optional<unsigned> axis = access.contiguousAxis();
  forEachRun(layout, axis.value_or(0),
             axis ? std::min(access.width, layout.contiguity(*axis)) : 1,
             visit);
}

static Values lowerLoad(Emitter &emitter, tile::LoadOp load,
                        Parts<tile::LoadOp>) {
  Access access(load);
  RankedTensorType type = tile::typeOf(load.getResult());
  const Layout &layout = tile::layoutOf(type);
  TileAddresses addresses(emitter, access, layout);
  Values elements(layout.count(Layout::Register));
  // Along an axis that no subscript follows, runs repeat.
  std::map<Coord, Values> loaded;
  forEachRun(access, layout,
             [&](const Coord &coord, ArrayRef<int64_t> registers) {
               Values &run = loaded[addresses.stepsOf(coord)];
               if (run.empty())
                 run = emitter.load(addresses.at(coord), type.getElementType(),
                                    registers.size(), addresses.maskAt(coord));
               for (auto [number, element] : llvm::zip_equal(registers, run))
                 elements[number] = element;
             });
  return emitter.toParts(elements, type);
}

static void lowerStore(Emitter &emitter, tile::StoreOp store,
                       Parts<tile::StoreOp> parts) {
  Access access(store);
  const Layout &layout = tile::layoutOf(store.getValue());
  TileAddresses addresses(emitter, access, layout);
  Values elements =
      emitter.toElements(parts.getValue(), tile::typeOf(store.getValue()));
  Value isOwner = emitter.isOwner(layout);
  forEachRun(access, layout,
             [&](const Coord &coord, ArrayRef<int64_t> registers) {
               emitter.store(addresses.at(coord), gather(elements, registers),
                             emitter.both(isOwner, addresses.maskAt(coord)));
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
    forEachRun(access, spread,
               [&](const Coord &coord, ArrayRef<int64_t> registers) {
                 int64_t bytes = registers.size() * buffer.getElementBytes();
                 Values arguments = {targets.at(coord), sources.at(coord)};
                 // What is not read from the source is filled with zeros.
                 Value mask = sources.maskAt(coord);
                 if (mask)
                   arguments.push_back(emitter.select(mask, emitter.i32(bytes),
                                                      emitter.i32(0)));
                 // Only whole sectors' halves may bypass the L1 cache.
                 emitter.callIntrinsic(
                     llvm::formatv("cp.async.{0}.shared.global.{1}{2}",
                                   bytes == maxAccessBytes ? "cg" : "ca", bytes,
                                   mask ? ".s" : ""),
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
  lowerings.add<tile::StoreOp>(lowerStore);
  lowerings.add<warp::CopyAsyncOp>(lowerCopyAsync);
  lowerings.add<warp::CopyTmaOp>(lowerCopyTma);
}

//===----------------------------------------------------------------------===//
// Single elements
//===----------------------------------------------------------------------===//

static Value elementAddress(Emitter &emitter, auto op) {
  return advance(emitter, addressOf(emitter, op.getTensor()), op.getTensor(),
                 Values(op.getSubscripts()));
}

static void lowerScalarStore(Emitter &emitter, ein::StoreOp store) {
  auto map = store->getParentOfType<tile::MapOp>();
  emitter.when(map ? emitter.isOwner(tile::layoutOf(map.getResult())) : nullptr,
               [&] {
                 Value address = elementAddress(emitter, store),
                       value = store.getValue();
                 if (!store.getAccumulate())
                   return emitter.store(address, value);
                 LLVM::AtomicRMWOp::create(
                     emitter,
                     value.getType().isInteger() ? LLVM::AtomicBinOp::add
                                                 : LLVM::AtomicBinOp::fadd,
                     address, value, LLVM::AtomicOrdering::monotonic, "device");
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
