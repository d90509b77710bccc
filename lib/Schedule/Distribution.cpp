//===- Distribution.cpp - A stage's axes over threads ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stage that is bound by memory needs three things: adjacent lanes on
// adjacent addresses, about 64 bytes in flight for each thread, and enough
// blocks. The heuristic deals out threads and registers in that order of need.
//
//===----------------------------------------------------------------------===//

#include "Distribution.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

/// The threads of a block that has no reason for more.
constexpr int64_t usualThreads = 128;
/// With full-width accesses, this many lanes cover a line of the cache.
constexpr int64_t lineLanes = 8;
/// The full-width accesses that a thread of a reduction has in flight.
constexpr int64_t usualRuns = 4;
/// The most elements of a row that a thread keeps in registers between sweeps.
constexpr int64_t heldElements = 48;
/// The most bytes of a row that a thread keeps in shared memory instead.
constexpr int64_t parkedBytes = 256;
/// From this length, a range that varies is worth a block for each row.
constexpr int64_t longRange = 256;

Distribution::Distribution(ein::StageOp stage, const Architecture &architecture,
                           bool usesHeuristic)
    : stage(stage), architecture(architecture) {
  sweeps = findSweeps(stage, uses);
  for (StageAxis &axis : findAxes(stage, sweeps))
    axes.push_back({std::move(axis)});
  measureAxes();
  measureAccesses();
  orderAxes();
  if (axes.empty())
    return;

  if (SmallVector<Scan, 1> scans = findScans(stage);
      !scans.empty() && scans.front().segment) {
    dealSegments(scans.front().segment);
  } else if (!usesHeuristic || hasScalarLoops) {
    fill(/*inner=*/false, usualThreads, 1);
    if (usesHeuristic || !stage.getSweptIndices().empty())
      fill(/*inner=*/true, usualThreads, 1);
  } else if (!inner) {
    dealElementwise();
  } else if (isRagged || sweeps.front().followsData()) {
    dealRagged();
  } else if (axes.back().isInner) {
    dealRows();
  } else {
    dealColumns();
  }
}

//===----------------------------------------------------------------------===//
// What the stage is like
//===----------------------------------------------------------------------===//

int64_t Distribution::typicalLengthOf(const Sweep &sweep,
                                      const Sweep::Range &range) {
  if (!range.lower)
    return integers.typicalValueOf(range.upper);
  if (!sweep.followsData())
    return integers.typicalLengthOf(range.lower, range.upper);

  // Guess that the rows divide among them what the index subscripts.
  int64_t length = longRange / 8;
  sweep.op->walk([&](ein::LoadOp load) {
    for (auto [subscript, extent] :
         llvm::zip_equal(load.getSubscripts(),
                         ein::declarationOf(load.getTensor()).getExtents()))
      if (subscript == range.index)
        length = integers.typicalValueOf(extent);
  });
  for (auto [index, extent] :
       llvm::zip_equal(stage.getBody()->getArguments(), stage.getExtents()))
    if (sweep.variesWith(index, uses))
      length /= std::max<int64_t>(integers.typicalValueOf(extent), 1);
  return std::max(length, longRange / 8);
}

void Distribution::measureAxes() {
  auto axisOf = [&](Value index) -> Axis & {
    return *llvm::find_if(axes, [&](Axis &axis) {
      return llvm::any_of(axis.ranges,
                          [&](auto &range) { return range.index == index; });
    });
  };
  for (Axis &axis : axes)
    if (!axis.isInner)
      axis.length = std::max<int64_t>(
          integers.typicalValueOf(axis.ranges.front().upper), 1);

  for (const Sweep &sweep : sweeps) {
    double volume = 1;
    for (const Sweep::Range &range : sweep.ranges) {
      Axis &axis = axisOf(range.index);
      int64_t length = typicalLengthOf(sweep, range);
      volume *= double(length);
      axis.length = std::max(axis.length, length);
      axis.bound = std::max(
          axis.bound, integers.greatestLengthOf(range.lower, range.upper));
    }
    for (Axis &axis : axes) {
      if (axis.isInner || !sweep.variesWith(axis.ranges.front().index, uses))
        continue;
      // Lengths from data are skewed, and only a ragged sweep evens them out.
      bool isLong =
          volume >=
          longRange * (sweep.followsData() && sweep.ranges.size() == 1 ? 8 : 1);
      axis.isFixed |= isLong;
      isRagged |= !isLong;
      hasScalarLoops |= !isLong && sweep.ranges.size() > 1;
    }
  }
  isReread = llvm::count_if(sweeps, [](Sweep &sweep) {
               return !sweep.ranges.empty();
             }) > 1;

  for (Scan scan : findScans(stage))
    axisOf(scan.index).isScanned = true;
  stage.walk([&](Operation *op) {
    auto reduce = dyn_cast<ein::ReduceOp>(op);
    hasScalarLoops |=
        (reduce ? !reduce.getScan() : isa<scf::ForOp>(op)) &&
        llvm::none_of(sweeps, [&](Sweep &sweep) { return sweep.op == op; });
  });
}

void Distribution::measureAccesses() {
  SmallVector<SmallVector<Value, 2>> indices;
  for (Axis &axis : axes) {
    indices.push_back(llvm::map_to_vector<2>(
        axis.ranges, [](auto &range) { return range.index; }));
    for (Scan scan : findScans(stage))
      if (llvm::is_contained(indices.back(), scan.index))
        indices.back().push_back(scan.reduce.getTerm().getArgument(0));
  }
  auto variesAlong = [&](Value value, unsigned number) {
    return uses.usesAny(value, indices[number]) ||
           llvm::any_of(sweeps, [&](Sweep &sweep) {
             return sweep.variesWith(indices[number].front(), uses) &&
                    uses.usesAny(value, sweep.body().getArguments());
           });
  };

  struct Moved {
    double volume;
    int64_t bytes;
    Value loaded;
    bool isAligned;
  };
  SmallVector<Moved> moved;
  DenseMap<std::pair<Value, unsigned>, int64_t> firstTaps;
  auto measure = [&](auto access) {
    int64_t bytes =
        tile::bytesOf(access.getTensor().getType().getElementType());
    double volume = double(bytes);
    for (auto [number, axis] : llvm::enumerate(axes))
      if (llvm::any_of(access.getSubscripts(), [&](Value subscript) {
            return variesAlong(subscript, number);
          }))
        volume *= double(axis.length);
    ein::TensorType type = access.getTensor().getType();
    moved.push_back(
        {volume, bytes, isa<ein::LoadOp>(access) ? access.getTensor() : Value(),
         type.getUnit() && type.getAlign() >= maxAccessBytes &&
             integers.isMultipleOf(ein::declarationOf(access.getTensor())
                                       .getExtents()[*type.getUnit()],
                                   maxAccessBytes / bytes)});
    traffic += volume;
    // Writes gain more from whole sectors, and reads can be turned around.
    if (isa<ein::StoreOp>(access) &&
        sweeps.back().ranges.size() + 1 >= sweeps.size())
      volume *= 16;
    for (Value subscript : access.getSubscripts())
      for (auto [number, axis] : llvm::enumerate(axes)) {
        LinearForm form(subscript);
        if (subscript == unitSubscriptOf(access) &&
            variesAlong(subscript, number) && axis.length > 1) {
          bool isDense = llvm::any_of(indices[number], [&](Value index) {
            return form.factorOf(index) == 1;
          });
          axis.traffic += isDense ? volume : volume / 64;
        }
        if (form.factorOf(indices[number].front()) == 1)
          axis.hasHalo |=
              firstTaps.try_emplace({access.getTensor(), number}, form.constant)
                  .first->second != form.constant;
      }
  };
  stage.walk([&](ein::LoadOp load) { measure(load); });
  stage.walk([&](ein::StoreOp store) { measure(store); });

  int64_t widest = 1;
  DenseSet<Value> mainInputs;
  for (auto [volume, bytes, loaded, hasWholeRuns] : moved) {
    if (volume * double(4 * moved.size()) < traffic)
      continue;
    widest = std::max(widest, bytes);
    isAligned &= hasWholeRuns;
    bytesPerPoint += loaded && mainInputs.insert(loaded).second ? bytes : 0;
  }
  bytesPerPoint = std::max<int64_t>(bytesPerPoint, 1);
  run = maxAccessBytes / widest;
}

void Distribution::orderAxes() {
  Axis *firstInner =
      llvm::find_if(axes, [](Axis &axis) { return axis.isInner; });
  StringRef innerName =
      firstInner == axes.end() ? "" : firstInner->names.front();
  std::reverse(firstInner, axes.end());
  // The two that carry most go last; the others keep their order.
  for (Axis *end = axes.end(); end != axes.begin() && axes.end() - end < 2;
       --end) {
    auto most = std::max_element(
        std::make_reverse_iterator(end), axes.rend(),
        [](const Axis &a, const Axis &b) { return a.traffic < b.traffic; });
    std::rotate(&*most, &*most + 1, end);
  }
  for (Axis &axis : axes)
    if (axis.names.front() == innerName)
      inner = &axis;
}

//===----------------------------------------------------------------------===//
// What a choice comes to
//===----------------------------------------------------------------------===//

/// The product of a \p factor of each axis. It stops growing where no limit or
/// decision could tell the difference.
static int64_t
product(ArrayRef<Distribution::Axis> axes,
        function_ref<int64_t(const Distribution::Axis &)> factor) {
  constexpr int64_t plenty = int64_t(1) << 30;
  int64_t result = 1;
  for (const Distribution::Axis &axis : axes)
    result = std::min(result * std::min(factor(axis), plenty), plenty);
  return result;
}

int64_t Distribution::threads() const {
  return product(axes, [](const Axis &axis) { return axis.threads; });
}

int64_t Distribution::elementsPerThread() const {
  return product(axes, [](const Axis &axis) { return axis.registers; });
}

int64_t Distribution::typicalBlocks() const {
  return cluster * product(axes, [](const Axis &axis) {
           return axis.isInner
                      ? 1
                      : llvm::divideCeilSigned(axis.length, axis.extent());
         });
}

int64_t Distribution::typicalSteps() const {
  return product(axes, [&](const Axis &axis) {
    return axis.isInner ? llvm::divideCeilSigned(
                              axis.length,
                              axis.extent() * (&axis == inner ? cluster : 1))
                        : 1;
  });
}

bool Distribution::isResident() const {
  return llvm::all_of(axes, [&](const Axis &axis) {
    return !axis.isInner ||
           axis.bound <= axis.extent() * (&axis == inner ? cluster : 1);
  });
}

bool Distribution::shouldParkRows() const {
  return elementsPerThread() > heldElements;
}

bool Distribution::allowsCluster() const {
  return sweeps.size() > 1 && !isRagged && !hasScalarLoops &&
         llvm::none_of(axes, [](const Axis &axis) { return axis.isScanned; }) &&
         llvm::none_of(sweeps, [](const Sweep &sweep) {
           return isa<scf::ForOp>(sweep.op);
         });
}

bool Distribution::isTransposing() const {
  return axes.size() > 1 && axes.end()[-2].traffic * 8 >= traffic;
}

bool Distribution::fillsDevice() const {
  return typicalBlocks() >= 2 * architecture.processors;
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

/// The power of two by which the extent of \p axis can usefully grow.
static int64_t roomAlong(const Distribution::Axis &axis) {
  return axis.isFixed ? 1
                      : int64_t(llvm::PowerOf2Ceil(
                            llvm::divideCeil(axis.length, axis.extent())));
}

void Distribution::addRegisters(Axis &axis, int64_t factor) {
  axis.registers *= std::clamp<int64_t>(factor, 1, roomAlong(axis));
}

void Distribution::addThreads(Axis &axis, int64_t total) {
  axis.threads *= std::clamp<int64_t>(total / threads(), 1, roomAlong(axis));
}

void Distribution::fill(bool inner, int64_t threadTotal, int64_t elementTotal) {
  for (Axis &axis : llvm::reverse(axes))
    if (axis.isInner == inner)
      addThreads(axis, threadTotal);
  for (Axis &axis : llvm::reverse(axes))
    if (axis.isInner == inner &&
        (inner || typicalBlocks() >= 4 * architecture.processors))
      addRegisters(
          axis, llvm::bit_floor(uint64_t(elementTotal / elementsPerThread())));
}

void Distribution::dealElementwise() {
  Axis &main = axes.back();
  addRegisters(main, run);
  Axis *across = axes.size() > 1 ? &axes.end()[-2] : nullptr;
  if (isTransposing()) {
    // A transpose needs long runs both ways.
    addThreads(main, 2 * lineLanes);
    addRegisters(*across, 4);
    addThreads(*across, 2 * usualThreads);
  }
  for (Axis &axis : llvm::drop_end(axes))
    if (axis.hasHalo)
      addRegisters(axis, 8 * run / elementsPerThread());
  // A short row should not leave most of its last tile empty.
  if (across && main.length % (usualThreads * run) &&
      main.length < 8 * usualThreads * run) {
    addThreads(main, warpSize);
    addThreads(*across, usualThreads);
  }
  fill(/*inner=*/false, usualThreads, 2 * run);
}

/// Grows the tile along the inner axis until it holds every row, if the shared
/// memory of a cluster is enough for that.
void Distribution::holdWholeRows() {
  int64_t blockLimit = allowsCluster() ? architecture.blocksPerCluster : 1;
  int64_t elementLimit = llvm::bit_floor(uint64_t(
      isAligned ? std::clamp(parkedBytes / bytesPerPoint, run, 16 * run)
                : heldElements));
  int64_t across = threads() / inner->threads,
          beside = elementsPerThread() / inner->registers;
  int64_t threadLimit = std::max<int64_t>(2 * usualThreads / across, 1),
          registerLimit = std::max<int64_t>(
              std::min<int64_t>(elementLimit, 128) / beside, 1);
  if (inner->isScanned || inner->isFixed ||
      inner->bound >
          std::max(inner->extent(), threadLimit * registerLimit * blockLimit))
    return;
  const Axis before = *inner;
  inner->length = std::max<int64_t>(inner->bound, 1);
  if (inner->bound > inner->extent()) {
    // Many small blocks overlap their reading with each other's arithmetic.
    inner->threads =
        std::min(inner->threads, std::max<int64_t>(threadLimit / 2, 1));
    addRegisters(*inner, registerLimit / inner->registers);
    if (roomAlong(*inner) > blockLimit)
      addThreads(*inner, 2 * usualThreads);
    if (roomAlong(*inner) > blockLimit) {
      *inner = before;
      return;
    }
    cluster = roomAlong(*inner);
  }
  // A length such as 5120 needs no power of two.
  int64_t granule = inner == &axes.back() ? std::min(run, inner->registers) : 1;
  inner->registers = llvm::alignTo(
      llvm::divideCeil(inner->length, inner->threads * cluster), granule);
}

/// Memory is contiguous along an inner axis.
void Distribution::dealRows() {
  Axis &main = axes.back();
  bool hasFewRows = !fillsDevice();
  int64_t threadLimit = hasFewRows ? 4 * usualThreads : 2 * usualThreads;
  addRegisters(main, main.isScanned ? 2 * run : run);
  // Few lanes to a row need few shuffles, but few rows need every thread.
  addThreads(main, hasFewRows ? threadLimit : lineLanes);
  if (!main.isScanned)
    addRegisters(main, std::min<int64_t>(usualRuns, llvm::bit_floor(uint64_t(
                                                        heldElements / run))));
  fill(/*inner=*/true, threadLimit, main.isScanned ? 1 : usualRuns * run);
  if (isReread && inner == &main)
    holdWholeRows();
  fill(/*inner=*/false, usualThreads, 2 * run);
  while (allowsCluster() && isReread && !fillsDevice() && typicalSteps() > 1 &&
         cluster < architecture.blocksPerCluster)
    cluster *= 2;
}

/// Memory is contiguous across the reductions.
void Distribution::dealColumns() {
  Axis &main = axes.back();
  addRegisters(main, run);
  bool isShort = typicalSteps() <= 2 * usualRuns;
  bool isWide = typicalBlocks() >= 4 * usualThreads * architecture.processors;
  if (isShort || (isWide && !isReread)) {
    fill(/*inner=*/false, usualThreads, 1);
    fill(/*inner=*/true, 1, (isShort ? 2 : 1) * usualRuns * run);
    return;
  }
  bool isOnline =
      stage.walk([](ein::PivotOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  addThreads(main, lineLanes);
  if (!isReread && typicalBlocks() >= 8 * architecture.processors)
    addThreads(main, warpSize);
  // Each step of an online sum rescales every column, so its steps are longer.
  addRegisters(*inner, isOnline ? 2 * usualRuns : usualRuns);
  fill(/*inner=*/true,
       fillsDevice() || isReread ? 2 * usualThreads : 4 * usualThreads,
       usualRuns * run);
  if (isReread)
    holdWholeRows();
  fill(/*inner=*/false, usualThreads, 1);
  while (allowsCluster() && isReread && typicalSteps() > 1 &&
         cluster < architecture.blocksPerCluster)
    cluster *= 2;
}

int64_t Distribution::segmentLength() const {
  return axes.back().isScanned ? 2 * usualThreads * 2 * run : longRange;
}

/// A tile is one segment of a scan.
void Distribution::dealSegments(int64_t length) {
  Axis &scanned =
      *llvm::find_if(axes, [](Axis &axis) { return axis.isScanned; });
  scanned.registers =
      std::min(length, &scanned == &axes.back() ? 2 * run : usualRuns);
  scanned.threads = length / scanned.registers;
  scanned.isFixed = true;
  addRegisters(axes.back(), hasScalarLoops ? 1 : run);
  if (!axes.back().isScanned)
    addThreads(axes.back(), 4 * usualThreads);
}

/// Rows are short on average, and each has its own range. Small blocks wait
/// less for their longest row, and short steps leave few lanes idle.
void Distribution::dealRagged() {
  // Each term takes two predicates or so, of which a thread has seven.
  constexpr int64_t termsAtOnce = 3;
  Axis &main = axes.back();
  int64_t total = usualThreads / 2;
  if (&main != inner) {
    addRegisters(main, run);
    addThreads(main, 2 * lineLanes);
    total = usualThreads;
  }
  if (int64_t length = inner->length;
      !isRagged || length * threads() >= 8 * longRange)
    addThreads(*inner, total = 2 * usualThreads);
  else if (&main != inner)
    addThreads(*inner, 2 * threads());
  else if (length <= 8 * lineLanes)
    addThreads(*inner, lineLanes);
  else
    addThreads(*inner, (total = usualThreads) / 4);
  inner->registers = std::min(termsAtOnce, roomAlong(*inner));
  for (Axis &axis : axes)
    if (!axis.isInner &&
        sweeps.front().variesWith(axis.ranges.front().index, uses))
      addThreads(axis, total);
  fill(/*inner=*/false, total, 1);
}
