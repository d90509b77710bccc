//===- RaggedSweeps.cpp - Ranges that differ by row -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each row has a few lanes, which loop for as long as it lasts. Where lengths
// come from data, one row may be a thousand times the rest. So the lanes do
// only its head, and then the whole block does the remainder of each long row
// in turn, with the tile's rows standing for further positions of that one.
//
// A giant row still takes its block a good part of the whole launch's time, and
// must not start late. So the first blocks are scouts: each looks over many
// tiles, and does those that have a giant, which their own blocks then skip.
//
//===----------------------------------------------------------------------===//

#include "SweepTiler.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

/// The terms after which a row is worth the barriers that sharing it takes.
constexpr int64_t usualHead = 72;
/// The steps of a whole block after which a row is a giant.
constexpr int64_t giantSteps = 8;

/// The offset along the only axis of \p set, or 0 if it is empty.
static Value offsetAlong(Arithmetic &builder, ValueRange offsets, AxisSet set,
                         Type type) {
  return set ? builder.convert(offsets[llvm::countr_zero(set)], type)
             : builder.zero(type);
}

/// The least type that holds the bounds of \p range. Lengths in it have no
/// sign.
static Type positionTypeOf(Builder &builder, const Sweep::Range &range,
                           IntegerAnalysis &integers) {
  auto fits = [&](Value bound) {
    auto [least, most] = integers.boundsOf(bound);
    return least >= INT32_MIN && most <= INT32_MAX;
  };
  return builder.getIntegerType(fits(range.lower) && fits(range.upper) ? 32
                                                                       : 64);
}

static Value lengthOf(Arithmetic &builder, Value lower, Value upper,
                      Type type) {
  lower = builder.convert(lower, type);
  return builder.sub(builder.max(builder.convert(upper, type), lower), lower);
}

/// The steps of \p stride in \p length, which may be too great to round up.
static Value stepsIn(Arithmetic &builder, Value length, int64_t stride) {
  return builder.select(
      builder.equal(length, 0), length,
      builder.add(builder.div(builder.sub(length, 1), stride), 1));
}

/// A long row is done with its index as a scalar, which no tile of an earlier
/// sweep could follow. Its bounds are read again, also by other blocks.
bool SweepTiler::canShareLongRows(const Sweep &sweep) {
  return sweep.ranges.size() == 1 && sweep.followsData() &&
         llvm::has_single_bit(raggedAxesOf(sweep)) && quotients.empty() &&
         sweep.findEndangeredBounds().empty() &&
         llvm::none_of(backwardSlice(sweep.op, ein::isHostValue),
                       [&](Operation *op) {
                         return op != sweep.op && isa<ein::ReduceOp>(op);
                       });
}

int64_t SweepTiler::extentOf(const Sweep &sweep) {
  AxisSet inner = innerAxesOf(sweep);
  return inner ? axes[llvm::countr_zero(inner)].extent : 1;
}

int64_t SweepTiler::headOf(const Sweep &sweep) {
  return llvm::alignTo(
      std::max(usualHead, extentOf(sweep) > warpSize ? 8 * extentOf(sweep) : 0),
      extentOf(sweep));
}

int64_t SweepTiler::giantOf(const Sweep &sweep) {
  return headOf(sweep) +
         giantSteps * axes[llvm::countr_zero(raggedAxesOf(sweep))].extent *
             extentOf(sweep);
}

Value SweepTiler::buildLengths(TileBuilder &rows, const Sweep &sweep,
                               AxisSet spanned) {
  const Sweep::Range &range = sweep.ranges.front();
  Value zero = builder.i64(0),
        starts = rows.buildFilled(range.lower, spanned, spanned, zero);
  return tile::createMap(
      builder, rows.shapeOf(spanned),
      {starts, rows.buildFilled(range.upper, spanned, spanned, zero)},
      [&](ValueRange, ValueRange bounds) {
        return lengthOf(builder, bounds[0], bounds[1],
                        positionTypeOf(builder, range, integers));
      });
}

//===----------------------------------------------------------------------===//
// Heads
//===----------------------------------------------------------------------===//

SweepTiler::Tiles SweepTiler::buildRagged(TileBuilder &rows, const Sweep &sweep,
                                          AxisSet kept) {
  const Sweep::Range &range = sweep.ranges.front();
  AxisSet inner = innerAxesOf(sweep),
          ragged = rows.axesOf(range.lower) | rows.axesOf(range.upper);
  int64_t extent = extentOf(sweep),
          head = canShareLongRows(sweep) ? headOf(sweep) : 0;
  Value starts = rows.buildFilled(range.lower, ragged, ragged, builder.i64(0)),
        lengths = buildLengths(rows, sweep, ragged);
  Type type = getElementTypeOrSelf(lengths);
  Value longest = tile::ExtractOp::create(
      builder,
      reduceWith<arith::MaxUIOp>(lengths, {}, rows.shapeOf(0, ragged)));
  if (head)
    longest = builder.with<arith::MinUIOp>(longest, head);

  Coord shape = rows.shapeOf(ragged | inner);
  Tiles states = buildLoop(
      builder.zero(type), stepsIn(builder, longest, extent),
      startStates(rows, sweep, rows.shapeOf(kept, inner)),
      [&](Value step, ValueRange carried) {
        auto position = [&](ValueRange offsets) {
          return builder.add(builder.mul(step, extent),
                             offsetAlong(builder, offsets, inner, type));
        };
        Value indices = tile::createMap(
            builder, shape, starts, [&](ValueRange offsets, ValueRange start) {
              return builder.widen(builder.add(
                  position(offsets), builder.convert(start[0], type)));
            });
        Value active = tile::createMap(
            builder, shape, lengths,
            [&](ValueRange offsets, ValueRange length) {
              return builder.within(position(offsets), length[0]);
            });
        TileBuilder terms = rows;
        terms.sweep(range.index, indices, active);
        return addTerms(terms, sweep, kept, carried);
      });
  Tiles results = buildReduce(dyn_cast<ein::ReduceOp>(sweep.op), states, {},
                              rows.shapeOf(kept));
  return head ? buildLongRows(rows, sweep, kept, results) : results;
}

//===----------------------------------------------------------------------===//
// Long rows
//===----------------------------------------------------------------------===//

static Value exceeds(Arithmetic &builder, Value length, int64_t limit) {
  return builder.compare(arith::CmpIPredicate::ugt, length, limit);
}

Value SweepTiler::findLongRows(TileBuilder &rows, const Sweep &sweep) {
  AxisSet ragged = raggedAxesOf(sweep);
  unsigned number = llvm::countr_zero(ragged);
  Value marks = tile::createMap(
      builder, rows.shapeOf(ragged), buildLengths(rows, sweep, ragged),
      [&](ValueRange offsets, ValueRange length) {
        Value mark =
            builder.select(exceeds(builder, length[0], headOf(sweep)),
                           builder.add(offsets[number], 1), builder.i32(0));
        return builder.select(exceeds(builder, length[0], giantOf(sweep)),
                              builder.i32(axes[number].extent + 1), mark);
      });
  return tile::ExtractOp::create(
      builder, reduceWith<arith::MaxSIOp>(marks, {}, rows.shapeOf(0)));
}

SweepTiler::Tiles SweepTiler::buildLongRows(TileBuilder &rows,
                                            const Sweep &sweep, AxisSet kept,
                                            ValueRange results) {
  const Sweep::Range &range = sweep.ranges.front();
  auto reduce = dyn_cast<ein::ReduceOp>(sweep.op);
  AxisSet inner = innerAxesOf(sweep), ragged = raggedAxesOf(sweep);
  unsigned number = llvm::countr_zero(ragged);
  const TileAxis &axis = axes[number];
  int64_t extent = extentOf(sweep), stride = axis.extent * extent,
          head = headOf(sweep);
  Type type = positionTypeOf(builder, range, integers);
  kept &= ~ragged;

  auto buildRow = [&](Value row, ValueRange soFar) -> Tiles {
    IRMapping indices = scalars;
    indices.map(axis.index,
                builder.widen(builder.add(axis.origin, coordinate(row))));
    auto others = axes;
    others[number].index = nullptr;
    TileBuilder one = tileBuilder(indices, others);
    Value start = one.buildUniform(range.lower),
          length =
              lengthOf(builder, start, one.buildUniform(range.upper), type);

    auto branch = scf::IfOp::create(builder, soFar.getTypes(),
                                    exceeds(builder, length, head),
                                    /*withElseRegion=*/!soFar.empty());
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    start = builder.add(builder.convert(start, type), head);
    length = builder.sub(length, head);
    Tiles states = buildLoop(
        builder.zero(type), stepsIn(builder, length, stride),
        startStates(one, sweep, one.shapeOf(kept, ragged | inner)),
        [&](Value step, ValueRange carried) {
          Coord shape = one.shapeOf(ragged | inner);
          Value done = builder.mul(step, stride);
          auto offset = [&](ValueRange offsets) {
            return builder.add(
                builder.mul(offsetAlong(builder, offsets, ragged, type),
                            extent),
                offsetAlong(builder, offsets, inner, type));
          };
          Value positions = tile::createMap(
              builder, shape, {}, [&](ValueRange offsets, ValueRange) {
                return builder.widen(
                    builder.add(builder.add(start, done), offset(offsets)));
              });
          Value active = tile::createMap(
              builder, shape, {}, [&](ValueRange offsets, ValueRange) {
                return builder.within(offset(offsets),
                                      builder.sub(length, done));
              });
          TileBuilder terms = one;
          terms.sweep(range.index, positions, active);
          return addTerms(terms, sweep, kept, carried);
        });
    if (soFar.empty())
      return {};
    scf::YieldOp::create(
        builder, mergeTiles(reduce, soFar,
                            buildReduce(reduce, states, {}, one.shapeOf(kept)),
                            [&](ValueRange offsets) {
                              return builder.equal(offsets[number], row);
                            }));
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, soFar);
    return branch.getResults();
  };

  // The loop ends with the last long row, so it mostly has no steps.
  Value end = builder.min(&sweep == scouted ? scoutedLongRows
                                            : findLongRows(rows, sweep),
                          axis.extent);
  if (axis.end)
    end = builder.convert(
        builder.min(coordinate(end), builder.sub(axis.end, axis.origin)),
        end.getType());
  return buildLoop(builder.i32(0), end, results, buildRow);
}

//===----------------------------------------------------------------------===//
// Giants
//===----------------------------------------------------------------------===//

std::pair<Value, Value> SweepTiler::scoutAhead(const Sweep &sweep) {
  AxisSet inner = innerAxesOf(sweep), ragged = raggedAxesOf(sweep);
  unsigned number = llvm::countr_zero(ragged);
  const TileAxis &axis = axes[number];
  int64_t reach = extentOf(sweep);
  auto others = axes;
  others[number].index = nullptr;
  TileBuilder ahead = tileBuilder(scalars, others);

  // The inner axis counts the tiles.
  Coord shape = ahead.shapeOf(ragged | inner);
  Type i32 = builder.getI32Type();
  Value rows =
      tile::createMap(builder, shape, {}, [&](ValueRange offsets, ValueRange) {
        Value row = builder.add(
            builder.mul(offsetAlong(builder, offsets, inner, i32), axis.extent),
            offsets[number]);
        return builder.widen(builder.add(axis.origin, coordinate(row)));
      });
  Value end =
      stage.getExtents()[cast<BlockArgument>(axis.index).getArgNumber()];
  ahead.sweep(
      axis.index, rows,
      tile::createMap(builder, shape, rows, [&](ValueRange, ValueRange row) {
        return builder.less(row[0], end);
      }));
  Value lengths = buildLengths(ahead, sweep, ragged | inner);
  auto markGiants = [&](int64_t add, int64_t otherwise) {
    return tile::createMap(
        builder, shape, lengths, [&](ValueRange offsets, ValueRange length) {
          return builder.select(
              exceeds(builder, length[0], giantOf(sweep)),
              builder.add(offsetAlong(builder, offsets, inner, i32), add),
              builder.i32(otherwise));
        });
  };
  Value first = tile::ExtractOp::create(
      builder,
      reduceWith<arith::MinSIOp>(markGiants(0, reach), {}, ahead.shapeOf(0)));
  return {first, tile::ExtractOp::create(
                     builder, reduceWith<arith::MaxSIOp>(markGiants(1, 0), {},
                                                         ahead.shapeOf(0)))};
}

void SweepTiler::buildScouted(ArrayRef<Value> bounds) {
  TileAxis &axis = axes[llvm::countr_zero(raggedAxesOf(*scouted))];
  createLaunch(bounds, Scouts{cast<BlockArgument>(axis.index).getArgNumber(),
                              extentOf(*scouted)});
  Type i32 = builder.getI32Type();
  auto visits = scf::IfOp::create(builder, TypeRange{i32, i32}, isScout,
                                  /*withElseRegion=*/true);
  builder.setInsertionPointToStart(visits.thenBlock());
  auto [first, end] = scoutAhead(*scouted);
  scf::YieldOp::create(builder, ValueRange{first, end});
  builder.setInsertionPointToStart(visits.elseBlock());
  scf::YieldOp::create(builder, ValueRange{builder.i32(0), builder.i32(1)});

  builder.setInsertionPointAfter(visits);
  buildLoop(visits.getResult(0), visits.getResult(1), {},
            [&](Value visit, ValueRange) -> Tiles {
              axis.origin = builder.add(
                  axis.origin, builder.mul(coordinate(visit), axis.extent));
              TileBuilder rows = startTile();
              scoutedLongRows = findLongRows(rows, *scouted);
              Value isOurs = builder.equal(
                  builder.greater(scoutedLongRows, axis.extent), isScout);
              builder.setInsertionPointToStart(
                  scf::IfOp::create(builder, isOurs).thenBlock());
              buildTile(rows);
              return {};
            });
}
