//===- TileContractions.cpp - Stages that become loops of dots ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StageTiler.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

namespace {
/// The part of a contraction's tiled index that one loop covers.
struct DepthRange {
  Value start, steps;
  int64_t depth;
  /// Null if the last step is whole.
  Value end;
  bool isStaged;
};

class ContractionTiler : StageTiler {
public:
  using StageTiler::StageTiler;

  LogicalResult run();

private:
  SmallVector<Value> buildContractions(const ContractionLoop &loop);
  SmallVector<Value> buildLoop(const ContractionLoop &loop,
                               const DepthRange &range,
                               ValueRange accumulators);
  SmallVector<Value> buildOperands(const Contraction &contraction,
                                   const IRMapping &indices, TileAxis depth,
                                   bool isStaged);
  Value buildDot(const Contraction &contraction, ArrayRef<Value> operands,
                 Value accumulator);
};
} // namespace

LogicalResult ContractionTiler::run() {
  for (ein::ExtentAttr extent : schedule.getTile().take_front(2)) {
    auto names = stage.getIndices().getAsValueRange<StringAttr>();
    size_t number =
        std::distance(names.begin(), llvm::find(names, extent.getIndex()));
    if (number == stage.getExtents().size() || axisOf(number) ||
        extent.getValue() < 1 || stage.getSwept())
      return refuseTile(extent);
    axes.push_back({stage.getBody()->getArgument(number), nullptr,
                    extent.getValue(), nullptr});
  }
  SmallVector<ContractionLoop, 1> loops =
      findContractions(stage, axes[Lhs].index, axes[Rhs].index, uses);
  SmallVector<Value> bounds;
  for (const ContractionLoop &loop : loops) {
    ein::ReduceOp reduce = loop.front().reduce;
    llvm::append_range(
        bounds, llvm::concat<Value>(reduce.getLower(), reduce.getUpper()));
  }
  createLaunch(bounds);

  DenseMap<Value, Value> sums;
  for (const ContractionLoop &loop : loops)
    for (auto [contraction, sum] :
         llvm::zip_equal(loop, buildContractions(loop)))
      sums[contraction.reduce->getResult(0)] = sum;
  TileBuilder epilogue = tileBuilder(scalars, axes);
  for (auto [scalar, sum] : sums)
    epilogue.provide(scalar, sum);
  epilogue.buildEffects(effectsIn(*stage.getBody()));
  return success();
}

SmallVector<Value>
ContractionTiler::buildContractions(const ContractionLoop &loop) {
  const Contraction &first = loop.front();
  ein::ReduceOp reduce = first.reduce;
  builder.setLoc(reduce.getLoc());
  SmallVector<Value> sums;
  for (Contraction contraction : loop) {
    Value init = materialize(contraction.reduce.getInits().front());
    auto type = RankedTensorType::get({axes[Lhs].extent, axes[Rhs].extent},
                                      init.getType());
    sums.push_back(tile::createSplat(builder, builder.getLoc(), type, init));
    // The step's other inputs are computed once, outside the loop.
    for (Value input : inputsOf(contraction.reduce))
      if (!uses.usesAny(input, {axes[Lhs].index, axes[Rhs].index}))
        materialize(input);
  }

  Value lower = reduce.getLower()[first.depthIndex],
        upper = reduce.getUpper()[first.depthIndex];
  int64_t depth = ein::ScheduleAttr::lookup(schedule.getTile().drop_front(2),
                                            first.depthName())
                      .value_or(1);
  bool isRagged = !integers.isMultipleOf(lower, depth) ||
                  !integers.isMultipleOf(upper, depth);
  Value start = coordinate(materialize(lower));
  Value end = builder.max(coordinate(materialize(upper)), start);
  Value length = builder.sub(end, start);
  if (first.isProduct || !isRagged)
    return buildLoop(loop,
                     {start, builder.ceilDiv(length, depth), depth,
                      isRagged ? end : nullptr, true},
                     sums);

  Value tail = builder.rem(length, depth);
  sums = buildLoop(
      loop, {start, builder.div(length, depth), depth, nullptr, true}, sums);
  return buildLoop(loop, {builder.sub(end, tail), tail, 1, nullptr, false},
                   sums);
}

/// One loop covers all of the reduction's indices, so that a pipeline need not
/// drain between, say, the taps of a convolution.
SmallVector<Value> ContractionTiler::buildLoop(const ContractionLoop &loop,
                                               const DepthRange &range,
                                               ValueRange accumulators) {
  ein::ReduceOp reduce = loop.front().reduce;
  unsigned depthIndex = loop.front().depthIndex;
  SmallVector<unsigned> others;
  SmallVector<Value> starts, lengths;
  Value steps = range.steps;
  for (unsigned number = reduce.getLower().size(); number-- > 0;) {
    if (number == depthIndex)
      continue;
    others.push_back(number);
    starts.push_back(coordinate(materialize(reduce.getLower()[number])));
    lengths.push_back(builder.max(
        builder.sub(coordinate(materialize(reduce.getUpper()[number])),
                    starts.back()),
        0));
    steps = builder.mul(steps, lengths.back());
  }

  auto forOp =
      scf::ForOp::create(builder, builder.integer(coordinateType, 0), steps,
                         builder.integer(coordinateType, 1), accumulators);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(forOp.getBody());
  Value rest = forOp.getInductionVar(), count = range.steps;
  Value origin = builder.add(
      range.start, builder.mul(others.empty() ? rest : builder.rem(rest, count),
                               range.depth));
  IRMapping indices = scalars;
  for (auto [number, start, length] :
       llvm::zip_equal(others, starts, lengths)) {
    rest = builder.div(rest, count);
    count = length;
    Value position =
        builder.widen(builder.add(start, builder.rem(rest, count)));
    for (Contraction contraction : loop)
      indices.map(contraction.reduce.getTerm().getArgument(number), position);
  }

  SmallVector<SmallVector<Value>, 1> operands;
  for (Contraction contraction : loop) {
    TileAxis depth{contraction.reduce.getTerm().getArgument(depthIndex), origin,
                   range.depth, range.end};
    operands.push_back(
        buildOperands(contraction, indices, depth, range.isStaged));
  }
  SmallVector<Value> sums;
  for (auto [contraction, tiles, accumulator] :
       llvm::zip_equal(loop, operands, forOp.getRegionIterArgs()))
    sums.push_back(buildDot(contraction, tiles, accumulator));
  scf::YieldOp::create(builder, sums);
  return forOp.getResults();
}

SmallVector<Value>
ContractionTiler::buildOperands(const Contraction &contraction,
                                const IRMapping &indices, TileAxis depth,
                                bool isStaged) {
  TileBuilder sides[] = {tileBuilder(indices, {axes[Lhs], depth}),
                         tileBuilder(indices, {depth, axes[Rhs]})};
  return llvm::map_to_vector(
      contraction.operands, [&](const ContractionOperand &operand) -> Value {
        std::optional<unsigned> zeroedAxis;
        if (!endsWithTensor(contraction, operand, depth.extent))
          zeroedAxis = reductionAxisOf(operand.side);
        Value tile = sides[operand.side].build(operand.value, zeroedAxis);
        ein::StagingAttr staging = stagingOf(operand, schedule);
        if (!isStaged || !staging ||
            staging.getArrangement() == ein::Arrangement::None)
          return tile;
        return tile::ShareOp::create(
            builder, operand.value.getLoc(), tile.getType(), tile, staging,
            operand.contiguousAxis ^ unsigned(staging.getTransposed()),
            /*cluster=*/nullptr);
      });
}

Value ContractionTiler::buildDot(const Contraction &contraction,
                                 ArrayRef<Value> operands, Value accumulator) {
  ein::ReduceOp reduce = contraction.reduce;
  size_t leftCount = llvm::count_if(
      contraction.operands, [](auto &operand) { return operand.side == Lhs; });
  tile::MultiplicandAttr multiplicand;
  if (contraction.multiplicand)
    multiplicand =
        builder.getAttr<tile::MultiplicandAttr>(*contraction.multiplicand);
  auto dot = tile::DotOp::create(
      builder, reduce.getLoc(), accumulator.getType(),
      operands.take_front(leftCount), operands.drop_front(leftCount),
      accumulator, contraction.isProduct, multiplicand);

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&dot.getBodyRegion());
  IRMapping mapping = scalars;
  for (const ContractionOperand &operand : contraction.operands)
    mapping.map(operand.value, body->addArgument(operand.value.getType(),
                                                 operand.value.getLoc()));
  Value state = body->addArgument(reduce.getType(0), reduce.getLoc());
  Value term = cloneSlice(
      builder, reduce.getTerm().front().getTerminator()->getOperand(0), stage,
      mapping);
  auto product = term.getDefiningOp<arith::MulFOp>();
  if (product && reduce.isFloatSum()) {
    tile::YieldOp::create(
        builder,
        builder.make<math::FmaOp>(product.getLhs(), product.getRhs(), state));
    product.erase();
  } else {
    tile::YieldOp::create(
        builder,
        ein::inlineCopy(builder, reduce.getMerge().front(), {state, term})
            .front());
  }
  return dot;
}

LogicalResult heddle::tileContractions(ein::StageOp stage) {
  return ContractionTiler(stage).run();
}
