//===- Emitter.cpp - Writing one thread's code ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace heddle;

int64_t heddle::elementsPerPart(RankedTensorType tile) {
  int64_t bits = tile.getElementTypeBitWidth();
  if (bits != 8 && bits != 16)
    return 1;
  return tile::layoutOf(tile).count(Layout::Register) % (32 / bits) ? 1
                                                                    : 32 / bits;
}

SmallVector<Type> heddle::partTypesOf(RankedTensorType tile) {
  int64_t perPart = elementsPerPart(tile);
  return SmallVector<Type>(
      tile::layoutOf(tile).count(Layout::Register) / perPart,
      perPart == 1 ? tile.getElementType()
                   : IntegerType::get(tile.getContext(), 32));
}

void heddle::forEachRun(
    const Layout &layout, unsigned axis, int64_t width,
    function_ref<void(const Coord &, ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> steps = {0};
  for (int64_t step = 1; step < width; ++step)
    steps.push_back(layout.indexOf(Layout::Register, layout.along(axis, step)));
  for (int64_t first : llvm::seq(layout.count(Layout::Register)))
    if (!(first & steps.back()))
      visit(layout.apply(Layout::Register, first),
            llvm::map_to_vector(steps,
                                [&](int64_t step) { return first | step; }));
}

std::string heddle::operandList(int64_t first, int64_t count) {
  return llvm::join(
      llvm::map_range(llvm::seq(first, first + count),
                      [](int64_t n) { return "$" + std::to_string(n); }),
      ", ");
}

//===----------------------------------------------------------------------===//
// Threads and layouts
//===----------------------------------------------------------------------===//

Value Emitter::applyLinear(Value index, ArrayRef<int64_t> images) {
  // Bits that move by the same distance share one mask and one shift.
  std::map<int, int64_t> maskByShift;
  for (auto [bit, image] : llvm::enumerate(images))
    for (uint64_t rest = image; rest; rest &= rest - 1)
      maskByShift[llvm::countr_zero(rest) - int(bit)] |= int64_t(1) << bit;
  Value result = i32(0);
  for (auto [shift, mask] : maskByShift) {
    Value bits = bitAnd(index, mask);
    result = bitXor(result, shift >= 0 ? shiftLeft(bits, shift)
                                       : shiftRight(bits, -shift));
  }
  return result;
}

Value Emitter::threadCoordinate(const Layout &layout, unsigned axis) {
  return applyLinear(threadId(), llvm::map_to_vector(layout.threadBases(),
                                                     [&](const Coord &basis) {
                                                       return basis[axis];
                                                     }));
}

Value Emitter::isOwner(const Layout &layout) {
  int64_t bits = layout.broadcastThreadBits();
  return bits ? equal(bitAnd(threadId(), bits), 0) : nullptr;
}

void Emitter::when(Value condition, function_ref<void()> body) {
  if (!condition)
    return body();
  auto branch = scf::IfOp::create(*this, condition);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  body();
}

//===----------------------------------------------------------------------===//
// Packing
//===----------------------------------------------------------------------===//

Value Emitter::bitcast(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (type.isIntOrFloat() && value.getType().isIntOrFloat())
    return createOrFold<arith::BitcastOp>(type, value);
  return createOrFold<LLVM::BitcastOp>(type, value);
}

Value Emitter::toVector(ValueRange values) {
  if (values.size() == 1)
    return values.front();
  Value vector = LLVM::PoisonOp::create(
      *this, VectorType::get(values.size(), values.front().getType()));
  for (auto [position, value] : llvm::enumerate(values))
    vector = LLVM::InsertElementOp::create(*this, vector, value, i32(position));
  return vector;
}

Values Emitter::fromVector(Value vector) {
  auto type = dyn_cast<VectorType>(vector.getType());
  if (!type)
    return {vector};
  return llvm::map_to_vector(
      llvm::seq(type.getNumElements()), [&](int64_t position) -> Value {
        return LLVM::ExtractElementOp::create(*this, vector, i32(position));
      });
}

/// LLVM has no 8-bit floats. It converts pairs of 16-bit ones at once, if it
/// can see them as such.
static Type laneTypeOf(Type element) {
  return element.getIntOrFloatBitWidth() == 8
             ? IntegerType::get(element.getContext(), 8)
             : element;
}

static Type vectorOrScalar(Type type, int64_t count) {
  return count == 1 ? type : VectorType::get(count, type);
}

std::pair<Type, int64_t> Emitter::unitsOf(Type element, int64_t count) {
  int64_t bits = element.getIntOrFloatBitWidth();
  int64_t perUnit = std::clamp<int64_t>(32 / bits, 1, count);
  return {getIntegerType(bits * perUnit), count / perUnit};
}

/// The vector that \p elements were all taken from, in order; or null.
static Value findWhole(ValueRange elements) {
  Value whole;
  for (auto [position, element] : llvm::enumerate(elements)) {
    auto extract = element.getDefiningOp<LLVM::ExtractElementOp>();
    if (!extract || (whole && extract.getVector() != whole) ||
        !isConstantIntValue(extract.getPosition(), position) ||
        extract.getVector().getType().getNumElements() !=
            int64_t(elements.size()))
      return nullptr;
    whole = extract.getVector();
  }
  return whole;
}

Value Emitter::packUnit(ValueRange elements) {
  Type element = elements.front().getType();
  Values lanes = llvm::map_to_vector(elements, [&](Value value) {
    return bitcast(value, laneTypeOf(element));
  });
  Value whole = findWhole(lanes);
  return bitcast(whole ? whole : toVector(lanes),
                 unitsOf(element, elements.size()).first);
}

Values Emitter::pack(ValueRange elements) {
  int64_t count = unitsOf(elements.front().getType(), elements.size()).second;
  int64_t perUnit = elements.size() / count;
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t unit) {
    return packUnit(elements.slice(unit * perUnit, perUnit));
  });
}

Values Emitter::unpack(ValueRange units, Type element) {
  Values elements;
  for (Value unit : units) {
    int64_t count = unit.getType().getIntOrFloatBitWidth() /
                    element.getIntOrFloatBitWidth();
    for (Value lane :
         fromVector(bitcast(unit, vectorOrScalar(laneTypeOf(element), count))))
      elements.push_back(bitcast(lane, element));
  }
  return elements;
}

Values Emitter::toElements(ValueRange parts, RankedTensorType tile) {
  return elementsPerPart(tile) == 1 ? Values(parts)
                                    : unpack(parts, tile.getElementType());
}

Values Emitter::toParts(ValueRange elements, RankedTensorType tile) {
  return elementsPerPart(tile) == 1 ? Values(elements) : pack(elements);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Type Emitter::pointerType(AddressSpace space) {
  return LLVM::LLVMPointerType::get(getContext(), space);
}

Value Emitter::advance(Value pointer, Value count, int64_t bytesEach) {
  if (isZeroInteger(count))
    return pointer;
  return LLVM::GEPOp::create(*this, pointer.getType(),
                             LLVM::LLVMArrayType::get(getI8Type(), bytesEach),
                             pointer, count);
}

/// The suffix of a global access of \p count units, such as ".v4.b32".
static std::string accessSuffix(Type unit, int64_t count) {
  return llvm::formatv("{0}.b{1}",
                       count == 1 ? "" : ".v" + std::to_string(count),
                       unit.getIntOrFloatBitWidth());
}

// LLVM would make a branch of every masked access, so those are predicated by
// hand. PTX has no registers of 8 bits.
static Type registerTypeOf(Type unit) {
  return unit.isInteger(8) ? IntegerType::get(unit.getContext(), 16) : unit;
}

Values Emitter::loadBy(StringRef opcode, Value pointer, Type element,
                       int64_t count, Value mask, Effects effects) {
  auto [unit, units] = unitsOf(element, count);
  Values inputs = {pointer};
  if (mask)
    inputs.push_back(mask);
  Type held = registerTypeOf(unit);
  Values loaded = instruction(
      llvm::formatv("{0}{1}{2} {{{3}}, [${4}];",
                    mask ? llvm::formatv("@${0} ", units + 1).str() : "",
                    opcode, accessSuffix(unit, units), operandList(0, units),
                    units),
      Values(units, mask ? zero(held) : LLVM::UndefOp::create(*this, held)),
      inputs, effects);
  for (Value &value : loaded)
    value = convert(value, unit);
  return unpack(loaded, element);
}

/// Truth values take a byte each.
static Values loadBytes(Emitter &emitter, function_ref<Values(Type)> load) {
  return llvm::map_to_vector(load(emitter.getI8Type()), [&](Value byte) {
    return emitter.convert(byte, emitter.getI1Type());
  });
}

Values Emitter::load(Value pointer, Type element, int64_t count, Value mask,
                     tile::Caching caching, bool readsAhead) {
  if (element.isInteger(1))
    return loadBytes(*this, [&](Type byte) {
      return load(pointer, byte, count, mask, caching);
    });
  if (caching != tile::Caching::Plain)
    return loadBy(caching == tile::Caching::Stream ? "ld.global.cs.nc"
                  : readsAhead                     ? "ld.global.nc.L2::256B"
                                                   : "ld.global.nc",
                  pointer, element, count, mask, Effects::None);
  if (mask)
    return loadBy("ld.global", pointer, element, count, mask, Effects::Ordered);
  auto [unit, units] = unitsOf(element, count);
  return unpack(
      fromVector(LLVM::LoadOp::create(*this, vectorOrScalar(unit, units),
                                      pointer, count * tile::bytesOf(element))),
      element);
}

Values Emitter::loadFromBlock(Value rank, Value pointer, Type element,
                              int64_t count) {
  if (element.isInteger(1))
    return loadBytes(*this, [&](Type byte) {
      return loadFromBlock(rank, pointer, byte, count);
    });
  Value remote = instruction("mapa.shared::cluster.u32 $0, $1, $2;", i32(0),
                             {pointer, rank}, Effects::None)
                     .front();
  return loadBy("ld.shared::cluster", remote, element, count, nullptr,
                Effects::Memory);
}

void Emitter::store(Value pointer, ValueRange elements, Value mask,
                    tile::Caching caching) {
  if (elements.front().getType().isInteger(1))
    return store(
        pointer,
        llvm::map_to_vector(
            elements, [&](Value truth) { return convert(truth, getI8Type()); }),
        mask, caching);
  Values units = pack(elements);
  Type unit = units.front().getType();
  bool streams = caching == tile::Caching::Stream;
  if (!mask && !streams) {
    LLVM::StoreOp::create(*this, toVector(units), pointer,
                          units.size() * tile::bytesOf(unit));
    return;
  }
  Values inputs = {mask ? mask : integer(getI1Type(), 1), pointer};
  for (Value value : units)
    inputs.push_back(convert(value, registerTypeOf(unit)));
  instruction(llvm::formatv("@$0 st.global{0}{1} [$1], {{{2}};",
                            streams ? ".cs" : "",
                            accessSuffix(unit, units.size()),
                            operandList(2, units.size())),
              {}, inputs);
}

void Emitter::addAtomically(Value pointer, Value value, Value mask) {
  Type type = value.getType();
  instruction(llvm::formatv("@$0 red.global.add.{0}{1} [$1], $2;",
                            type.isInteger() ? 'u' : 'f',
                            type.getIntOrFloatBitWidth()),
              {}, {mask ? mask : integer(getI1Type(), 1), pointer, value});
}

//===----------------------------------------------------------------------===//
// Intrinsics and instructions
//===----------------------------------------------------------------------===//

Type Emitter::aggregateOf(Type type, int64_t count) {
  if (count <= 1)
    return count ? type : nullptr;
  return LLVM::LLVMStructType::getLiteral(getContext(),
                                          SmallVector<Type>(count, type));
}

Values Emitter::fromAggregate(Value aggregate, int64_t count) {
  if (count == 1)
    return {aggregate};
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t position) -> Value {
    return LLVM::ExtractValueOp::create(*this, aggregate, position);
  });
}

Values Emitter::callIntrinsic(const Twine &name, ValueRange arguments,
                              Type type, int64_t count) {
  StringAttr intrinsic = getStringAttr("llvm.nvvm." + name);
  if (!count) {
    LLVM::CallIntrinsicOp::create(*this, intrinsic, arguments);
    return {};
  }
  return fromAggregate(LLVM::CallIntrinsicOp::create(*this,
                                                     aggregateOf(type, count),
                                                     intrinsic, arguments)
                           .getResult(0),
                       count);
}

static StringRef constraintOf(Type type) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return pointer.getAddressSpace() == Shared ? "r" : "l";
  if (type.isF32() || type.isF64())
    return type.isF32() ? "f" : "d";
  return type.isInteger(1)    ? "b"
         : type.isInteger(16) ? "h"
         : type.isInteger(32) ? "r"
                              : "l";
}

Values Emitter::instruction(const Twine &text, ValueRange updated,
                            ValueRange inputs, Effects effects) {
  // The updated values' old contents go last, tied to the outputs, so that the
  // text can number its operands without them.
  SmallVector<std::string> constraints;
  for (Type type : updated.getTypes())
    constraints.push_back("=" + constraintOf(type).str());
  for (Type type : inputs.getTypes())
    constraints.push_back(constraintOf(type).str());
  for (size_t output : llvm::seq(updated.size()))
    constraints.push_back(std::to_string(output));
  if (effects == Effects::Memory)
    constraints.push_back("~{memory}");
  Values operands(inputs);
  llvm::append_range(operands, updated);
  auto call = LLVM::InlineAsmOp::create(
      *this,
      aggregateOf(updated.empty() ? Type() : updated.front().getType(),
                  updated.size()),
      operands, text.str(), llvm::join(constraints, ","),
      /*has_side_effects=*/effects != Effects::None,
      /*is_align_stack=*/false, LLVM::TailCallKind::None, nullptr, nullptr);
  return updated.empty() ? Values()
                         : fromAggregate(call.getRes(), updated.size());
}
