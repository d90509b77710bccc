//===- SweepTiler.cpp - Stages that become sweeps -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SweepTiler.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace heddle;

LogicalResult heddle::tileSweeps(ein::StageOp stage) {
  return SweepTiler(stage).run();
}

LogicalResult SweepTiler::findTileAxes() {
  IndexUses untiled;
  sweeps = findSweeps(stage, untiled);
  SmallVector<StageAxis> candidates = findAxes(stage, sweeps);
  for (ein::ExtentAttr extent : schedule.getTile()) {
    const StageAxis *axis = llvm::find_if(candidates, [&](StageAxis &other) {
      return other.names.front() == extent.getIndex();
    });
    int64_t registers =
        ein::ScheduleAttr::lookup(schedule.getRegisters(), extent.getIndex())
            .value_or(extent.getValue());
    if (axis == candidates.end() ||
        axisNumbers.contains(axis->ranges.front().index) || registers < 1 ||
        extent.getValue() < 1 || extent.getValue() % registers)
      return refuseTile(extent);
    for (const Sweep::Range &range : axis->ranges)
      axisNumbers[range.index] = axes.size();
    axes.push_back({axis->isInner ? Value() : axis->ranges.front().index,
                    nullptr, extent.getValue(), nullptr,
                    extent.getValue() / registers});
  }
  for (Scan scan : findScans(stage))
    if (auto found = axisNumbers.find(scan.index);
        found == axisNumbers.end() ||
        (scan.segment ? scan.segment != axes[found->second].extent
                      : !stage.isSwept(scan.index.getArgNumber())))
      return stage.emitOpError("has a scan that its schedule does not suit");
  return success();
}

AxisSet SweepTiler::raggedAxesOf(const Sweep &sweep) {
  AxisSet set = 0;
  for (auto [number, axis] : llvm::enumerate(axes))
    set |=
        axis.index && sweep.variesWith(axis.index, uses) ? axisBit(number) : 0;
  return set;
}

AxisSet SweepTiler::innerAxesOf(const Sweep &sweep) {
  AxisSet set = 0;
  for (const Sweep::Range &range : sweep.ranges)
    if (auto found = axisNumbers.find(range.index); found != axisNumbers.end())
      set |= axisBit(found->second);
  return set;
}

LogicalResult SweepTiler::run() {
  if (failed(findTileAxes()))
    return failure();
  // A quotient by a whole number of tiles is the same all over each.
  stage.walk([&](ein::FloorDivOp quotient) {
    int64_t divisor = getConstantIntValue(quotient.getRhs()).value_or(0);
    for (const TileAxis &axis : axes)
      if (quotient.getLhs() == axis.index && divisor > 0 &&
          divisor % axis.extent == 0)
        uses.ignore(quotients.emplace_back(quotient), axis.index);
  });

  SmallVector<Value> bounds;
  for (const Sweep &sweep : llvm::drop_end(sweeps)) {
    AxisSet ragged = raggedAxesOf(sweep);
    if (ragged && schedule.getCluster() > 1)
      return stage.emitOpError("cannot share a ragged range within a cluster");
    if (!scouted && canShareLongRows(sweep))
      scouted = &sweep;
    for (const Sweep::Range &range :
         ragged ? ArrayRef<Sweep::Range>() : sweep.ranges)
      bounds.append({range.lower, range.upper});
  }
  if (scouted) {
    buildScouted(bounds);
  } else {
    createLaunch(bounds);
    buildTile(startTile());
  }
  return success();
}

TileBuilder SweepTiler::startTile() {
  for (ein::FloorDivOp quotient : quotients)
    scalars.map(quotient.getResult(),
                builder.with<ein::FloorDivOp>(
                    builder.widen(axes[axisNumbers[quotient.getLhs()]].origin),
                    *getConstantIntValue(quotient.getRhs())));
  return tileBuilder(scalars, axes);
}

void SweepTiler::buildTile(TileBuilder rows) {
  for (const Sweep &sweep : llvm::drop_end(sweeps))
    if (sweep.ranges.size() == 1 || !raggedAxesOf(sweep))
      buildSweep(rows, sweep);
  builder.setLoc(stage.getLoc());
  buildElements(rows, sweeps.back());
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

SweepTiler::Tiles
SweepTiler::buildLoop(Value start, Value end, ValueRange carried,
                      function_ref<Tiles(Value, ValueRange)> body) {
  auto loop = scf::ForOp::create(builder, start, end,
                                 builder.integer(start.getType(), 1), carried);
  loop.setUnsignedCmp(true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  if (Tiles next = body(loop.getInductionVar(), loop.getRegionIterArgs());
      !next.empty())
    scf::YieldOp::create(builder, next);
  return loop.getResults();
}

/// The last of \p ranges is outermost. One that a tile always covers needs no
/// loop, and the blocks of a cluster take turns along the first.
SweepTiler::Tiles SweepTiler::loopOver(TileBuilder &outer,
                                       ArrayRef<Sweep::Range> ranges,
                                       ValueRange carried, Step step,
                                       bool isReverse) {
  if (ranges.empty())
    return step(outer, carried);
  const Sweep::Range &range = ranges.back();
  auto axis = axisNumbers.find(range.index);
  bool isTiled = axis != axisNumbers.end();
  int64_t extent = isTiled ? axes[axis->second].extent : 1;
  int64_t blocks = ranges.size() == 1 ? schedule.getCluster().value_or(1) : 1,
          stride = extent * blocks;

  auto buildBound = [&](Value bound) {
    return coordinate(outer.varies(bound)
                          ? tile::ExtractOp::create(builder, outer.build(bound))
                          : outer.buildUniform(bound));
  };
  Value start = range.lower ? buildBound(range.lower)
                            : builder.integer(coordinateType, 0);
  Value end = builder.max(buildBound(range.upper), start),
        length = builder.sub(end, start);
  bool isSingle =
      isTiled && integers.greatestLengthOf(range.lower, range.upper) <= stride;
  bool isWhole = isSingle ? isConstantIntValue(length, stride)
                          : integers.isMultipleOf(range.upper, stride) &&
                                (!range.lower ||
                                 integers.isMultipleOf(range.lower, stride));

  auto buildStep = [&](Value number, ValueRange states) {
    Value origin = builder.add(
        start,
        builder.mul(builder.add(builder.mul(number, blocks),
                                blocks > 1 ? coordinate(rank)
                                           : builder.zero(coordinateType)),
                    extent));
    TileBuilder inner = outer;
    if (isTiled)
      inner.sweep(axis->second, range.index, origin, isWhole ? nullptr : end);
    else
      inner.provide(range.index, builder.widen(origin));
    return loopOver(inner, ranges.drop_back(), states, step);
  };
  Value zero = builder.zero(coordinateType),
        steps = builder.ceilDiv(length, stride);
  if (isSingle)
    return buildStep(zero, carried);
  return buildLoop(zero, steps, carried, [&](Value number, ValueRange states) {
    return buildStep(isReverse ? builder.sub(builder.sub(steps, 1), number)
                               : number,
                     states);
  });
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

void SweepTiler::copyMerge(ein::ReduceOp model, Region &body) {
  OpBuilder::InsertionGuard guard(builder);
  Block &merge = model.getMerge().front();
  Block *block = builder.createBlock(
      &body, {}, merge.getArgumentTypes(),
      SmallVector<Location>(merge.getNumArguments(), model.getLoc()));
  tile::YieldOp::create(builder,
                        ein::inlineCopy(builder, merge, block->getArguments()));
}

SweepTiler::Tiles SweepTiler::buildReduce(ein::ReduceOp model,
                                          ValueRange inputs, ValueRange inits,
                                          ArrayRef<int64_t> shape,
                                          bool acrossCluster) {
  if (inputs.empty())
    return {};
  auto types =
      llvm::map_to_vector(model.getResultTypes(), [&](Type type) -> Type {
        return RankedTensorType::get(shape, type);
      });
  auto reduce =
      tile::ReduceOp::create(builder, types, inputs, inits, acrossCluster);
  copyMerge(model, reduce.getBodyRegion());
  return reduce.getResults();
}

SweepTiler::Tiles
SweepTiler::mergeTiles(ein::ReduceOp model, ValueRange states,
                       ValueRange others,
                       function_ref<Value(ValueRange)> condition) {
  Tiles both(states);
  llvm::append_range(both, others);
  return llvm::map_to_vector(llvm::seq(states.size()), [&](size_t number) {
    return tile::createMap(
        builder, tile::typeOf(states[number]).getShape(), both,
        [&](ValueRange coordinates, ValueRange elements) {
          Value merged = ein::inlineCopy(builder, model.getMerge().front(),
                                         elements)[number];
          return condition ? builder.select(condition(coordinates), merged,
                                            elements[number])
                           : merged;
        });
  });
}

SweepTiler::Tiles SweepTiler::startStates(TileBuilder &tiles,
                                          const Sweep &sweep,
                                          ArrayRef<int64_t> shape) {
  Tiles states;
  if (auto reduce = dyn_cast<ein::ReduceOp>(sweep.op))
    for (Value init : reduce.getInits())
      states.push_back(
          tile::createSplat(builder, reduce.getLoc(),
                            RankedTensorType::get(shape, init.getType()),
                            tiles.buildUniform(init)));
  return states;
}

/// The tiles of \p scalars, which stand for the last states of \p reduce, with
/// those states' identities where there is no term.
SweepTiler::Tiles SweepTiler::buildTerms(TileBuilder &terms,
                                         ein::ReduceOp reduce, AxisSet kept,
                                         ValueRange scalars) {
  Tiles tiles;
  for (auto [scalar, init] :
       llvm::zip_equal(scalars, reduce.getInits().take_back(scalars.size())))
    tiles.push_back(terms.buildFilled(scalar, kept | terms.sweptAxes(),
                                      terms.sweptAxes(),
                                      terms.buildUniform(init)));
  return tiles;
}

SweepTiler::Tiles SweepTiler::addTerms(TileBuilder &terms, const Sweep &sweep,
                                       AxisSet kept, ValueRange states) {
  auto reduce = dyn_cast<ein::ReduceOp>(sweep.op);
  if (!reduce) {
    terms.buildEffects(effectsIn(sweep.body()));
    return {};
  }
  ValueRange scalars = sweep.body().getTerminator()->getOperands();
  ArrayRef<int64_t> shape = tile::typeOf(states.front()).getShape();
  Tiles next;
  if (auto pivot = scalars.front().getDefiningOp<ein::PivotOp>()) {
    // A thread's terms share one pivot, so its sums are rescaled once a step.
    Value scores = terms.buildFilled(
        pivot.getOperand(), kept | terms.sweptAxes(), terms.sweptAxes(),
        terms.buildUniform(reduce.getInits().front()));
    Tiles raised = startStates(terms, sweep, shape);
    raised.front() =
        reduceWith<arith::MaximumFOp>(scores, states.front(), shape);
    terms.provide(pivot, raised.front());
    next = mergeTiles(reduce, states, raised);
    next.front() = raised.front();
    for (auto [sum, term] :
         llvm::zip_equal(llvm::drop_begin(next),
                         buildTerms(terms, reduce, kept, scalars.drop_front())))
      sum = reduceWith<arith::AddFOp>(term, sum, shape);
  } else {
    next = buildReduce(reduce, buildTerms(terms, reduce, kept, scalars), states,
                       shape);
  }
  terms.buildEffects(effectsIn(sweep.body()));
  return next;
}

void SweepTiler::buildSweep(TileBuilder &rows, const Sweep &sweep) {
  builder.setLoc(sweep.op->getLoc());
  for (Value input : inputsOf(sweep.op))
    rows.varies(input) ? rows.build(input) : rows.buildUniform(input);
  auto reduce = dyn_cast<ein::ReduceOp>(sweep.op);
  AxisSet kept = reduce ? rows.axesOf(reduce.getResult(0)) : 0;

  Tiles results;
  if (raggedAxesOf(sweep)) {
    results = buildRagged(rows, sweep, kept);
  } else {
    Tiles states = loopOver(
        rows, sweep.ranges,
        startStates(rows, sweep, rows.shapeOf(kept, innerAxesOf(sweep))),
        [&](TileBuilder &terms, ValueRange carried) {
          return addTerms(terms, sweep, kept, carried);
        });
    results = buildReduce(reduce, states, {}, rows.shapeOf(kept),
                          schedule.getCluster() > 1);
  }
  for (auto [scalar, tile] : llvm::zip_equal(sweep.op->getResults(), results))
    rows.provide(scalar, kept ? tile : tile::ExtractOp::create(builder, tile));
}

//===----------------------------------------------------------------------===//
// Scans and results
//===----------------------------------------------------------------------===//

void SweepTiler::buildElements(TileBuilder &rows, const Sweep &own) {
  SmallVector<Operation *> ofRows, ofElements;
  SmallVector<Value> swept = stage.getSweptIndices();
  SmallVector<Scan, 1> scans = findScans(stage);
  for (Operation *effect : effectsIn(*stage.getBody())) {
    if (llvm::any_of(sweeps, [&](Sweep &sweep) { return sweep.op == effect; }))
      continue;
    auto store =
        dyn_cast<ein::StoreOp>(guardedBy(effect) ? guardedBy(effect) : effect);
    bool isOfRow =
        store && (swept.empty() ? scans.empty()
                                : !llvm::is_contained(store.getSubscripts(),
                                                      swept.front()));
    (isOfRow ? ofRows : ofElements).push_back(effect);
  }

  // Each scan carries the merge of all the tiles before this one.
  Tiles carries;
  auto keptOf = [&](Scan scan) {
    return rows.axesOf(scan.reduce.getResult(0)) &
           ~axisBit(axisNumbers[scan.index]);
  };
  for (Scan scan : scans)
    carries.append(
        startStates(rows, {scan.reduce}, rows.shapeOf(keptOf(scan))));
  auto step = [&](TileBuilder &elements, ValueRange carried) {
    Tiles next;
    for (Scan scan : scans) {
      unsigned number = axisNumbers[scan.index];
      Block &term = scan.reduce.getTerm().front();
      TileBuilder terms = elements;
      terms.sweep(number, term.getArgument(0), elements.axis(number).origin,
                  elements.axis(number).end);
      Tiles inputs = buildTerms(terms, scan.reduce, keptOf(scan),
                                term.getTerminator()->getOperands());
      terms.buildEffects(effectsIn(term));
      ValueRange inits = carried.slice(next.size(), inputs.size());
      next.append(
          buildReduce(scan.reduce, inputs, inits, rows.shapeOf(keptOf(scan))));
      auto scanned =
          tile::ScanOp::create(builder, ValueRange(inputs).getTypes(), inputs,
                               inits, ValueRange(), number, scan.isReverse);
      copyMerge(scan.reduce, scanned.getBodyRegion());
      for (auto [scalar, tile] :
           llvm::zip_equal(scan.reduce.getResults(), scanned.getResults()))
        elements.provide(scalar, tile);
    }
    elements.buildEffects(ofElements);
    return next;
  };
  TileBuilder elements = rows;
  // What the reductions read last is the likeliest to be in a cache still.
  loopOver(elements, own.ranges, carries, step,
           scans.empty() || scans.front().isReverse);

  // Every block of a cluster has the row's values.
  OpBuilder::InsertionGuard guard(builder);
  if (schedule.getCluster() > 1 && !ofRows.empty())
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, builder.equal(rank, 0)).thenBlock());
  rows.buildEffects(ofRows);
}
