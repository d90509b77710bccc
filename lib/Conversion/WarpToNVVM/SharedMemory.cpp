//===- SharedMemory.cpp - Accesses to shared tiles ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

SharedAddresses::SharedAddresses(Emitter &emitter, Value base,
                                 BufferType buffer, ArrayRef<Coord> threadBases)
    : emitter(emitter), base(base), buffer(buffer) {
  const Layout &layout = buffer.getLayout();
  SmallVector<int64_t> images;
  for (const Coord &basis : threadBases) {
    images.push_back(layout.indexOf(Layout::Offset, basis));
    threadBits |= images.back();
  }
  threadOffset = emitter.applyLinear(emitter.threadId(), images);
}

// An offset is the exclusive or of the thread's and the coordinate's. Where
// their bits cannot meet, that is a sum, which an instruction adds for free;
// and padding, too, distributes over such a sum.
Value SharedAddresses::at(ArrayRef<int64_t> coord, ArrayRef<int64_t> origin) {
  const Layout &layout = buffer.getLayout();
  Coord moved(coord);
  for (auto [position, start] : llvm::zip(moved, origin))
    position += start;
  int64_t offset = layout.indexOf(Layout::Offset, moved);
  Value mixed = emitter.bitXor(threadOffset, offset & threadBits);
  if (layout.padding)
    mixed =
        emitter.add(mixed, emitter.mul(emitter.div(mixed, layout.padInterval),
                                       layout.padding));
  return emitter.advance(emitter.advance(base, mixed, buffer.getElementBytes()),
                         layout.pad(offset & ~threadBits) *
                             buffer.getElementBytes());
}

/// Loads a tile with `ldmatrix` if its layout is made of 8 x 8 matrices of
/// 16-bit pairs, straight or transposed, whose rows are contiguous in shared
/// memory.
static std::optional<Values> tryLoadMatrices(Emitter &emitter, ReadOp read,
                                             Value base) {
  BufferType buffer = read.getBuffer().getType();
  const Layout &layout = tile::layoutOf(read.getResult());
  unsigned rows = buffer.getLayout().rowAxis();
  int64_t perWord = 4 / buffer.getElementBytes();
  if (!perWord || buffer.getLayout().contiguity(rows) < 4 * perWord ||
      elementsPerPart(tile::typeOf(read.getResult())) != perWord)
    return std::nullopt;
  auto runsAlongRow = [&](ArrayRef<Coord> bases, int64_t step) {
    return llvm::all_of(llvm::enumerate(bases), [&](auto basis) {
      return basis.value() == layout.along(rows, step << basis.index());
    });
  };
  ArrayRef<Coord> lanes = layout.bases[Layout::Lane],
                  registers = layout.bases[Layout::Register];
  ArrayRef<Coord> inWord = registers.take_front(llvm::Log2_64(perWord));
  bool isStraight =
      runsAlongRow(inWord, 1) && runsAlongRow(lanes.take_front(2), perWord);
  if (!isStraight && !(perWord == 2 && runsAlongRow(lanes.drop_front(2), 1)))
    return std::nullopt;

  // Lane l gives the address of row l % 8 of matrix l / 8.
  Layout::Bases addressing(isStraight ? lanes.drop_front(2) : inWord);
  if (!isStraight)
    llvm::append_range(addressing, lanes.take_front(2));
  ArrayRef<Coord> matrices = registers.drop_front(inWord.size()).take_front(2);
  llvm::append_range(addressing, matrices);
  addressing.resize(laneBits, layout.along(0, 0));
  addressing.append(layout.bases[Layout::Warp]);
  SharedAddresses addresses(emitter, base, buffer, addressing);

  Values words;
  int64_t count = int64_t(1) << matrices.size();
  for (int64_t first = 0; first < layout.count(Layout::Register);
       first += count * perWord) {
    Value address =
        addresses.at(layout.apply(Layout::Register, first), read.getOrigin());
    words.append(emitter.callIntrinsic(
        llvm::formatv("ldmatrix.sync.aligned.m8n8.x{0}{1}.b16", count,
                      isStraight ? "" : ".trans"),
        address, emitter.getI32Type(), count));
  }
  return perWord == 1 ? emitter.unpack(words, buffer.getTile().getElementType())
                      : words;
}

static void
forEachRun(const Layout &layout, BufferType buffer, int64_t width,
           function_ref<void(const Coord &, ArrayRef<int64_t>)> visit) {
  unsigned rows = buffer.getLayout().rowAxis();
  forEachRun(layout, rows,
             std::min({width, layout.contiguity(rows),
                       buffer.getLayout().contiguity(rows),
                       maxAccessBytes / buffer.getElementBytes()}),
             visit);
}

/// The coordinate along the cluster's axis picks the block, not the address.
static Values lowerClusterRead(Emitter &emitter, ReadOp read, Value base) {
  RankedTensorType type = tile::typeOf(read.getResult());
  const Layout &layout = tile::layoutOf(type);
  unsigned axis = *read.getCluster();
  SharedAddresses addresses(emitter, base, read.getBuffer().getType(),
                            layout.collapse(axis, Layout::Warp).threadBases());
  Values elements;
  for (int64_t number : llvm::seq(layout.count(Layout::Register))) {
    Coord coord = layout.apply(Layout::Register, number);
    Value rank = emitter.add(emitter.threadCoordinate(layout, axis),
                             std::exchange(coord[axis], 0));
    elements.append(emitter.loadFromBlock(rank, addresses.at(coord),
                                          type.getElementType(), 1));
  }
  return emitter.toParts(elements, type);
}

static Values lowerRead(Emitter &emitter, ReadOp read, Parts<ReadOp> parts) {
  if (read.getCluster())
    return lowerClusterRead(emitter, read, parts.getBuffer().front());
  RankedTensorType type = tile::typeOf(read.getResult());
  const Layout &layout = tile::layoutOf(type);
  BufferType buffer = read.getBuffer().getType();
  if (read.getMultiplicand() && !layout.isOpaque())
    if (std::optional<Values> words =
            tryLoadMatrices(emitter, read, parts.getBuffer().front()))
      return *words;
  SharedAddresses addresses(emitter, parts.getBuffer().front(), buffer,
                            layout.threadBases());
  if (layout.isOpaque())
    return loadFragments(emitter, read, addresses);

  Values elements(layout.count(Layout::Register));
  forEachRun(layout, buffer, read.getWidth(),
             [&](const Coord &coord, ArrayRef<int64_t> registers) {
               Values run =
                   emitter.load(addresses.at(coord, read.getOrigin()),
                                type.getElementType(), registers.size());
               for (auto [number, element] : llvm::zip_equal(registers, run))
                 elements[number] = element;
             });
  return emitter.toParts(elements, type);
}

static void lowerWrite(Emitter &emitter, WriteOp write, Parts<WriteOp> parts) {
  const Layout &layout = tile::layoutOf(write.getValue());
  BufferType buffer = write.getBuffer().getType();
  SharedAddresses addresses(emitter, parts.getBuffer().front(), buffer,
                            layout.threadBases());
  if (layout.isOpaque())
    return storeFragments(emitter, write, parts.getValue(), addresses);
  Values elements =
      emitter.toElements(parts.getValue(), tile::typeOf(write.getValue()));
  emitter.when(emitter.isOwner(layout), [&] {
    forEachRun(layout, buffer, write.getWidth(),
               [&](const Coord &coord, ArrayRef<int64_t> registers) {
                 emitter.store(addresses.at(coord),
                               gather(elements, registers));
               });
  });
}

static Value sharedMemoryAt(Emitter &emitter, int64_t offset) {
  return emitter.advance(LLVM::AddressOfOp::create(emitter,
                                                   emitter.pointerType(Shared),
                                                   sharedMemorySymbol),
                         offset);
}

static Value stageAt(Emitter &emitter, Value first, int64_t stages,
                     int64_t bytesEach, Value position) {
  return emitter.advance(
      first,
      emitter.convert(emitter.rem(position, stages), emitter.getI32Type()),
      bytesEach);
}

Value heddle::mbarrierAt(Emitter &emitter, Value mbarriers, MbarriersType type,
                         Value position) {
  return stageAt(emitter, mbarriers, type.getStages(), 8, position);
}

static SmallVector<Values> lowerSlot(Emitter &emitter, SlotOp slot,
                                     Parts<SlotOp> parts) {
  RingType ring = slot.getRing().getType();
  Value stage = stageAt(emitter, parts.getRing().front(), ring.getStages(),
                        ring.getStageBytes(), parts.getPosition().front());
  return llvm::map_to_vector(
      llvm::seq(slot.getNumResults()), [&](unsigned number) {
        return Values{emitter.advance(stage, ring.getBufferOffset(number))};
      });
}

static Values lowerMbarriers(Emitter &emitter, MbarriersOp mbarriers,
                             Parts<MbarriersOp>) {
  Value first = sharedMemoryAt(emitter, *mbarriers.getOffset());
  emitter.when(emitter.equal(emitter.threadId(), 0), [&] {
    for (int64_t stage : llvm::seq(mbarriers.getType().getStages()))
      emitter.callIntrinsic(
          "mbarrier.init.shared",
          {mbarrierAt(emitter, first, mbarriers.getType(), emitter.i32(stage)),
           emitter.i32(mbarriers.getArrivals())});
  });
  return {first};
}

void heddle::addSharedMemoryLowerings(Lowerings &lowerings) {
  lowerings.add<RingOp>([](Emitter &emitter, RingOp ring, auto) {
    return Values{sharedMemoryAt(emitter, *ring.getOffset())};
  });
  lowerings.add<MbarriersOp>(lowerMbarriers);
  lowerings.add<SlotOp>(lowerSlot);
  lowerings.add<ReadOp>(lowerRead);
  lowerings.add<WriteOp>(lowerWrite);
}
