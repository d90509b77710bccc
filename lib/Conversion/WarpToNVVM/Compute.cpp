//===- Compute.cpp - Maps, dots and shuffles ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;
using tile::layoutOf;
using tile::typeOf;

static SmallVector<Values> elementsOfOperands(Emitter &emitter, Operation *op,
                                              ArrayRef<ValueRange> parts) {
  SmallVector<Values> elements;
  for (auto [tile, tileParts] : llvm::zip_equal(op->getOperands(), parts))
    elements.push_back(emitter.toElements(tileParts, typeOf(tile)));
  return elements;
}

namespace {
/// Copies a scalar body again and again. Work on a single value, such as
/// widening an operand that a whole row of a dot shares, is done once.
class BodyCopier {
public:
  BodyCopier(Emitter &emitter, Block &body) : emitter(emitter), body(body) {}

  Value copy(ValueRange arguments) {
    IRMapping mapping;
    mapping.map(body.getArguments(), arguments);
    for (Operation &op : body.without_terminator()) {
      if (op.getNumOperands() != 1 || op.getNumRegions() || !isPure(&op)) {
        emitter.clone(op, mapping);
        continue;
      }
      Operation *&known =
          unary[{&op, mapping.lookupOrDefault(op.getOperand(0))}];
      if (!known)
        known = emitter.clone(op, mapping);
      mapping.map(op.getResults(), known->getResults());
    }
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  }

private:
  Emitter &emitter;
  Block &body;
  DenseMap<std::pair<Operation *, Value>, Operation *> unary;
};
} // namespace

static Values lowerMap(Emitter &emitter, tile::MapOp map,
                       Parts<tile::MapOp> parts) {
  const Layout &layout = layoutOf(map.getResult());
  SmallVector<Values> inputs =
      elementsOfOperands(emitter, map, parts.getOperands());
  Values own =
      llvm::map_to_vector(map.getCoordinates(), [&](BlockArgument coordinate) {
        return coordinate.use_empty() ? Value()
                                      : emitter.threadCoordinate(
                                            layout, coordinate.getArgNumber());
      });
  BodyCopier copier(emitter, *map.getBody());
  Values results;
  Value unused = emitter.i32(0);
  for (int64_t number : llvm::seq(layout.count(Layout::Register))) {
    Values arguments;
    for (auto [start, offset] :
         llvm::zip_equal(own, layout.apply(Layout::Register, number)))
      arguments.push_back(start ? emitter.add(start, offset) : unused);
    for (auto [tile, input] : llvm::zip_equal(map.getInputs(), inputs))
      arguments.push_back(input[layout.registerIn(layoutOf(tile), number)]);
    results.push_back(copier.copy(arguments));
  }
  return emitter.toParts(results, typeOf(map.getResult()));
}

static Values lowerDot(Emitter &emitter, tile::DotOp dot,
                       Parts<tile::DotOp> parts) {
  SmallVector<Values> operands =
      elementsOfOperands(emitter, dot, parts.getOperands());
  Values sums = operands.pop_back_val();
  const Layout &layout = layoutOf(dot.getResult());
  BodyCopier copier(emitter, *dot.getBody());
  for (int64_t k : llvm::seq(typeOf(dot.getLhs().front()).getDimSize(1)))
    for (auto [number, sum] : llvm::enumerate(sums)) {
      Values arguments;
      for (auto [operand, elements] :
           llvm::zip_first(dot->getOpOperands().drop_back(), operands)) {
        Coord coord = layout.apply(Layout::Register, number);
        coord[reductionAxisOf(tile::sideOf(operand))] = k;
        arguments.push_back(
            elements[layoutOf(operand.get()).indexOf(Layout::Register, coord)]);
      }
      arguments.push_back(sum);
      sum = copier.copy(arguments);
    }
  return emitter.toParts(sums, typeOf(dot.getResult()));
}

/// Each trade transposes 2 x 2 blocks of two lanes and two registers: a lane
/// keeps the register that matches its own bit, and exchanges the other.
static Values lowerShuffle(Emitter &emitter, tile::ShuffleOp shuffle,
                           Parts<tile::ShuffleOp> parts) {
  RankedTensorType type = typeOf(shuffle.getSource());
  auto trades = *shuffle.getTrades();
  unsigned bitsInPart = llvm::Log2_64(elementsPerPart(type));
  bool splitsParts = llvm::any_of(
      trades, [&](auto trade) { return trade.second < bitsInPart; });
  Values values = splitsParts ? emitter.toElements(parts.getSource(), type)
                              : Values(parts.getSource());
  for (auto [laneBit, registerBit] : trades) {
    size_t distance = size_t(1)
                      << (splitsParts ? registerBit : registerBit - bitsInPart);
    Value isLow =
        emitter.equal(emitter.bitAnd(emitter.threadId(), 1 << laneBit), 0);
    for (size_t first : llvm::seq(values.size())) {
      if (first & distance)
        continue;
      Value &low = values[first], &high = values[first | distance];
      Value received =
          emitter.exchange(emitter.select(isLow, high, low), 1 << laneBit);
      low = emitter.select(isLow, low, received);
      high = emitter.select(isLow, received, high);
    }
  }
  return splitsParts ? emitter.toParts(values, type) : values;
}

void heddle::addComputeLowerings(Lowerings &lowerings) {
  lowerings.add<tile::MapOp>(lowerMap);
  lowerings.add<tile::DotOp>(lowerDot);
  lowerings.add<tile::ShuffleOp>(lowerShuffle);
}
