//===- TensorCores.cpp - WMMA, mma.sync and wgmma -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "heddle/Schedule/Architecture.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;
using tile::layoutOf;
using tile::Multiplicand;

static StringRef sumTypeOf(Type element) {
  return getElementTypeOrSelf(element).isF32() ? "f32" : "s32";
}

/// The type in which LLVM's intrinsics take 32 bits of an operand.
static Type wordTypeOf(Builder &builder, Multiplicand multiplicand) {
  if (multiplicand == Multiplicand::F16)
    return VectorType::get(2, builder.getF16Type());
  return builder.getI32Type();
}

//===----------------------------------------------------------------------===//
// WMMA and mma.sync
//===----------------------------------------------------------------------===//

/// The registers of one WMMA fragment, which are those that have no coordinate.
static int64_t fragmentSize(const Layout &layout) {
  return int64_t(1) << llvm::count(layout.bases[Layout::Register],
                                   layout.along(0, 0));
}

static StringRef wmmaOrder(int64_t rowAxis) {
  return rowAxis == 1 ? "row" : "col";
}

static Value rowPitch(Emitter &emitter, const Layout &shared) {
  return emitter.i32(shared.addressOf(shared.along(1 - shared.rowAxis(), 1)));
}

Values heddle::loadFragments(Emitter &emitter, ReadOp read,
                             SharedAddresses &addresses) {
  RankedTensorType type = tile::typeOf(read.getResult());
  const Layout &layout = layoutOf(type),
               &shared = read.getBuffer().getType().getLayout();
  Multiplicand multiplicand = *read.getMultiplicand();
  std::string name = llvm::formatv(
      "wmma.m16n16k{0}.load.{1}.{2}.stride.{3}",
      shapeOf(ein::Mma::Wmma, multiplicand).depth, read.getRhs() ? "b" : "a",
      wmmaOrder(shared.rowAxis()), stringifyEnum(multiplicand));
  Type part =
      elementsPerPart(type) == 1 ? type.getElementType() : emitter.getI32Type();
  Values parts;
  for (int64_t first = 0; first < layout.count(Layout::Register);
       first += fragmentSize(layout)) {
    Value address =
        addresses.at(layout.apply(Layout::Register, first), read.getOrigin());
    for (Value word :
         emitter.callIntrinsic(name, {address, rowPitch(emitter, shared)},
                               wordTypeOf(emitter, multiplicand),
                               fragmentSize(layout) / elementsPerPart(type)))
      parts.push_back(emitter.bitcast(word, part));
  }
  return parts;
}

void heddle::storeFragments(Emitter &emitter, WriteOp write, ValueRange parts,
                            SharedAddresses &addresses) {
  const Layout &layout = layoutOf(write.getValue()),
               &shared = write.getBuffer().getType().getLayout();
  std::string name = llvm::formatv("wmma.m16n16k16.store.d.{0}.stride.{1}",
                                   wmmaOrder(shared.rowAxis()),
                                   sumTypeOf(parts.front().getType()));
  for (int64_t first = 0; first < layout.count(Layout::Register);
       first += fragmentSize(layout)) {
    Values arguments = {addresses.at(layout.apply(Layout::Register, first))};
    llvm::append_range(arguments, parts.slice(first, fragmentSize(layout)));
    arguments.push_back(rowPitch(emitter, shared));
    emitter.callIntrinsic(name, arguments);
  }
}

static std::string intrinsicOf(tile::MmaOp mma, int64_t depth) {
  StringRef types = mma.getMultiplicand() == Multiplicand::F16
                        ? "f32.f32"
                        : stringifyEnum(mma.getMultiplicand());
  if (mma.getInstruction() == ein::Mma::Sync)
    return llvm::formatv("mma.m16n8k{0}.row.col.{1}", depth, types);
  return llvm::formatv("wmma.m16n16k{0}.mma.{1}.{2}.{3}", depth,
                       wmmaOrder((*mma.getRows())[Lhs]),
                       wmmaOrder((*mma.getRows())[Rhs]), types);
}

/// In these layouts the registers of a fragment are adjacent, so each one is
/// found by the coordinate of its first.
static Values lowerMma(Emitter &emitter, tile::MmaOp mma,
                       Parts<tile::MmaOp> parts) {
  InstructionShape shape = shapeOf(mma.getInstruction(), mma.getMultiplicand());
  std::string name = intrinsicOf(mma, shape.depth);
  Type word = wordTypeOf(emitter, mma.getMultiplicand());
  const Layout &layout = layoutOf(mma.getResult());
  int64_t sumCount = shape.extent[Lhs] * shape.extent[Rhs] / warpSize;
  Values sums(parts.getAccumulator());
  for (int64_t k = 0; k < tile::typeOf(mma.getLhs()).getDimSize(1);
       k += shape.depth)
    for (size_t first = 0; first < sums.size(); first += sumCount) {
      Values arguments;
      for (Side side : {Lhs, Rhs}) {
        RankedTensorType type = tile::typeOf(mma->getOperand(side));
        const Layout &operand = layoutOf(type);
        Coord coord = layout.apply(Layout::Register, first);
        coord[reductionAxisOf(side)] = k;
        int64_t count = operand.isOpaque()
                            ? fragmentSize(operand)
                            : shape.extent[side] * shape.depth / warpSize;
        int64_t perPart = elementsPerPart(type);
        for (Value part : parts.getOperands()[side].slice(
                 operand.indexOf(Layout::Register, coord) / perPart,
                 count / perPart))
          arguments.push_back(emitter.bitcast(part, word));
      }
      arguments.append(&sums[first], &sums[first] + sumCount);
      llvm::copy(emitter.callIntrinsic(name, arguments, sums.front().getType(),
                                       sumCount),
                 &sums[first]);
    }
  return sums;
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

namespace {
/// The shared-memory descriptors of one operand of a warpgroup.
class Descriptors {
public:
  Descriptors(Emitter &emitter, Value address, BufferType buffer, Side side,
              const Layout &accumulator)
      : emitter(emitter), layout(buffer.getLayout()),
        bytes(buffer.getElementBytes()), side(side),
        stride(isTransposed() ? buffer.getSwizzleBytes() / bytes : 8) {
    SmallVector<int64_t> images(
        2); // The four warps of a group share a descriptor.
    for (const Coord &basis :
         ArrayRef(accumulator.bases[Layout::Warp]).drop_front(2))
      images.push_back(chunksTo(layout.along(side, basis[side])));
    Value chunk = emitter.shiftRight(
        emitter.bitAnd(
            LLVM::PtrToIntOp::create(emitter, emitter.getI32Type(), address),
            0x3FFFF),
        4);
    start = emitter.add(chunk, emitter.applyLinear(emitter.warpId(), images));

    // Bits 16 and up give the distance between panels, which only a transposed
    // operand crosses; 32 and up that between groups of 8 rows; 62 the swizzle.
    int64_t swizzle = buffer.getSwizzleBytes();
    int64_t panels = isTransposed() && stride < layout.shape[side]
                         ? chunksTo(layout.along(side, stride))
                         : 1;
    fields = panels << 16 | (8 * swizzle / 16) << 32 |
             int64_t(uint64_t(8 - llvm::Log2_64(swizzle)) << 62);
  }

  bool isTransposed() const { return layout.rowAxis() == side; }

  /// Whether one descriptor covers the whole of the operand's own axis.
  bool isEvenlySpaced() const {
    int64_t distance =
        isTransposed() ? fields >> 16 & 0x3FFF : fields >> 32 & 0x3FFF;
    for (int64_t position = stride; position < layout.shape[side];
         position += stride)
      if (chunksTo(layout.along(side, position)) !=
          position / stride * distance)
        return false;
    return true;
  }

  Value at(int64_t position, int64_t k) {
    Coord coord = layout.along(side, position);
    coord[reductionAxisOf(side)] = k;
    Value low = arith::ExtUIOp::create(
        emitter, emitter.getI64Type(),
        emitter.add(start, chunksTo(coord) + (fields & UINT32_MAX)));
    return arith::OrIOp::create(emitter, low,
                                emitter.i64(fields & ~int64_t(UINT32_MAX)));
  }

private:
  /// The distance to \p coord in 16 bytes. Its row is a multiple of 8, which
  /// the swizzle leaves alone.
  int64_t chunksTo(ArrayRef<int64_t> coord) const {
    return layout.addressOf(coord) * bytes / 16;
  }

  Emitter &emitter;
  const Layout &layout;
  int64_t bytes;
  Side side;
  /// The positions along the operand's own axis that lie together.
  int64_t stride;
  Value start;
  int64_t fields;
};
} // namespace

/// The most columns that one instruction can take.
static int64_t instructionWidth(const Layout &accumulator,
                                const Descriptors &rhs, bool isInteger) {
  constexpr int64_t maxWidth = 256;
  int64_t run = 8, whole = accumulator.shape[Rhs];
  while (run < maxWidth &&
         llvm::is_contained(accumulator.bases[Layout::Register],
                            accumulator.along(Rhs, run)))
    run *= 2;
  bool takesRepeats = run == powerOfTwoIn(whole) && whole <= maxWidth &&
                      rhs.isEvenlySpaced() && (!isInteger || run >= 16);
  return takesRepeats ? whole : run;
}

static Values lowerWgmma(Emitter &emitter, WgmmaOp wgmma,
                         Parts<WgmmaOp> parts) {
  constexpr int64_t height = 64;
  const Layout &layout = layoutOf(wgmma.getType().getTile());
  Descriptors lhs(emitter, parts.getLhs().front(), wgmma.getLhs().getType(),
                  Lhs, layout);
  Descriptors rhs(emitter, parts.getRhs().front(), wgmma.getRhs().getType(),
                  Rhs, layout);
  Values sums(parts.getAccumulator());
  Multiplicand multiplicand = wgmma.getMultiplicand();
  bool isInteger = sums.front().getType().isInteger();
  int64_t width = instructionWidth(layout, rhs, isInteger),
          depth = shapeOf(ein::Mma::Wgmma, multiplicand).depth;

  // After the descriptors come whether to accumulate, the operands' signs, and
  // whether each is transposed.
  std::string options = isInteger ? "1" : "1, 1, 1";
  if (bytesOf(multiplicand) == 2)
    options += llvm::formatv(", {0}, {1}", int(lhs.isTransposed()),
                             int(rhs.isTransposed()));
  std::string text = llvm::formatv(
      "wgmma.mma_async.sync.aligned.m64n{0}k{1}.{2}.{3}.{3} {{{4}}, {5}, {6};",
      width, depth, sumTypeOf(sums.front().getType()),
      stringifyEnum(multiplicand), operandList(0, width / 2),
      operandList(width / 2, 2), options);

  // The registers of each instruction, by its corner, four for every 8 columns.
  std::map<Coord, SmallVector<int64_t>> blocks;
  for (int64_t number : llvm::seq<int64_t>(sums.size())) {
    Coord coord = layout.apply(Layout::Register, number);
    SmallVector<int64_t> &block =
        blocks[{coord[0] / height * height, coord[1] / width * width}];
    block.resize(width / 2);
    block[coord[1] % width / 8 * 4 + number % 4] = number;
  }

  emitter.callIntrinsic("wgmma.fence.sync.aligned", {});
  for (int64_t k = 0; k < wgmma.getLhs().getType().getTile().getDimSize(1);
       k += depth)
    for (const auto &[corner, registers] : blocks) {
      Values results =
          emitter.instruction(text, gather(sums, registers),
                              {lhs.at(corner[0], k), rhs.at(corner[1], k)});
      for (auto [number, result] : llvm::zip_equal(registers, results))
        sums[number] = result;
    }
  emitter.callIntrinsic("wgmma.commit_group.sync.aligned", {});
  return sums;
}

void heddle::addTensorCoreLowerings(Lowerings &lowerings) {
  lowerings.add<tile::MmaOp>(lowerMma);
  lowerings.add<WgmmaOp>(lowerWgmma);
  // Passing the accumulator through these keeps LLVM from moving its other uses
  // to where the tensor cores own it.
  lowerings.add<WgmmaStartOp>(
      [](Emitter &emitter, WgmmaStartOp, Parts<WgmmaStartOp> parts) {
        return emitter.instruction("", parts.getAccumulator(), {});
      });
  lowerings.add<WgmmaFinishOp>(
      [](Emitter &emitter, WgmmaFinishOp, Parts<WgmmaFinishOp> parts) {
        return emitter.instruction("wgmma.wait_group.sync.aligned 0;",
                                   parts.getAccumulator(), {});
      });
  lowerings.add<WgmmaWaitOp>([](Emitter &emitter, WgmmaWaitOp wait, auto) {
    emitter.callIntrinsic("wgmma.wait_group.sync.aligned",
                          emitter.i64(wait.getPending()));
  });
}
