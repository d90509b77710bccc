//===- StageTiler.cpp - A launch with a block for each tile ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StageTiler.h"

using namespace mlir;
using namespace heddle;

bool StageTiler::hasNarrowCoordinates(SmallVector<Value> bounds) {
  llvm::append_range(bounds, stage.getExtents());
  stage.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (ein::TensorOp tensor = ein::declarationOf(operand))
        llvm::append_range(bounds, tensor.getExtents());
  });
  return llvm::all_of(bounds,
                      [&](Value bound) { return integers.isNarrow(bound); });
}

TileAxis *StageTiler::axisOf(unsigned number) {
  TileAxis *axis = llvm::find_if(axes, [&](TileAxis &other) {
    return other.index == stage.getBody()->getArgument(number);
  });
  return axis == axes.end() ? nullptr : axis;
}

void StageTiler::createLaunch(ArrayRef<Value> bounds,
                              std::optional<Scouts> scouts) {
  coordinateType = builder.getIntegerType(
      hasNarrowCoordinates(llvm::to_vector(bounds)) ? 32 : 64);
  int64_t cluster = schedule.getCluster().value_or(1);
  SmallVector<Value> counts;
  Value blocks = builder.i64(cluster);
  for (auto [number, extent] : llvm::enumerate(stage.getExtents())) {
    TileAxis *axis = axisOf(number);
    counts.push_back(
        stage.isSwept(number)
            ? builder.i64(1)
            : builder.ceilDiv(builder.max(extent, 0), axis ? axis->extent : 1));
    blocks = builder.mul(blocks, counts.back());
  }
  Value scoutCount = builder.i64(0);
  if (scouts) {
    scoutCount = builder.ceilDiv(counts[scouts->number], scouts->reach);
    for (auto [number, count] : llvm::enumerate(counts))
      scoutCount = number == scouts->number ? scoutCount
                                            : builder.mul(scoutCount, count);
    blocks = builder.add(blocks, scoutCount);
  }
  int64_t warps = 1;
  for (ein::ExtentAttr along : schedule.getWarps())
    warps *= along.getValue();
  auto launch = tile::LaunchOp::create(builder, stage.getName(), blocks, warps,
                                       schedule, nullptr, nullptr);
  Block *body = builder.createBlock(&launch.getBodyRegion(), {},
                                    builder.getI32Type(), stage.getLoc());
  Value block = body->getArgument(0);
  if (scouts) {
    scoutCount = builder.convert(scoutCount, block.getType());
    isScout = builder.within(block, scoutCount);
    block = builder.select(isScout, block, builder.sub(block, scoutCount));
  }
  rank = builder.rem(block, cluster);
  placeBlock(builder.div(block, cluster), counts, scouts);
}

/// Finds the block's tile. The last index varies fastest by default, and a
/// contraction's blocks go down `group` rows of tiles before they move to the
/// next column, so that those which run together share operands in the L2
/// cache.
void StageTiler::placeBlock(Value block, ArrayRef<Value> hostCounts,
                            std::optional<Scouts> scouts) {
  auto counts = llvm::map_to_vector(hostCounts, [&](Value count) {
    return builder.convert(count, block.getType());
  });
  SmallVector<Value> places(counts.size());
  auto take = [&](Value count, bool isLast) {
    Value place = isLast ? block : builder.rem(block, count);
    block = builder.div(block, count);
    return place;
  };

  size_t left = counts.size() - stage.getSweptIndices().size();
  // Rows go fastest then, so that blocks gather from the same columns at once.
  if (scouts) {
    Value tiles = counts[scouts->number];
    Value place = take(
        builder.select(isScout, builder.ceilDiv(tiles, scouts->reach), tiles),
        --left == 0);
    places[scouts->number] =
        builder.select(isScout, builder.mul(place, scouts->reach), place);
  }
  if (int64_t group = schedule.getGroup().value_or(1); group > 1) {
    unsigned m = cast<BlockArgument>(axes[Lhs].index).getArgNumber();
    unsigned n = cast<BlockArgument>(axes[Rhs].index).getArgNumber();
    left -= 2;
    Value inPlane = take(builder.mul(counts[m], counts[n]), left == 0);
    Value perGroup = builder.mul(builder.min(counts[m], group), counts[n]);
    Value firstRow = builder.mul(builder.div(inPlane, perGroup), group);
    Value rows = builder.min(builder.sub(counts[m], firstRow), group);
    Value inGroup = builder.rem(inPlane, perGroup);
    places[m] = builder.add(firstRow, builder.rem(inGroup, rows));
    places[n] = builder.div(inGroup, rows);
  }
  for (unsigned number = counts.size(); number-- > 0;)
    if (!places[number] && !stage.isSwept(number))
      places[number] = take(counts[number], --left == 0);

  for (auto [number, extent] : llvm::enumerate(stage.getExtents())) {
    TileAxis *axis = axisOf(number);
    if (stage.isSwept(number))
      continue;
    if (!axis) {
      scalars.map(stage.getBody()->getArgument(number),
                  builder.widen(places[number]));
      continue;
    }
    axis->origin = builder.mul(coordinate(places[number]), axis->extent);
    if (!integers.isMultipleOf(extent, axis->extent))
      axis->end = coordinate(extent);
  }
}
