//===- PlanContraction.cpp - Searching a contraction's schedules ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each field is either what the user asked for or one of a few options, so a
// full request is a search over one candidate, and an empty one the heuristic.
//
//===----------------------------------------------------------------------===//

#include "Candidate.h"
#include "Planners.h"
#include "heddle/Schedule/Contractions.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace heddle;
using ein::Arrangement;
using ein::Copy;
using ein::Mma;

//===----------------------------------------------------------------------===//
// Describing the problem
//===----------------------------------------------------------------------===//

static int64_t typicalExtent(IntegerAnalysis &integers, Value extent) {
  return std::clamp<int64_t>(integers.typicalValueOf(extent), 1, INT32_MAX);
}

static int64_t clampedProduct(int64_t a, int64_t b) {
  return std::min<int64_t>(a * b, INT32_MAX);
}

/// Whether two operands of one loop read the same tile.
static bool isSameTile(const ContractionOperand &a,
                       const ContractionOperand &b) {
  ein::LoadOp first = a.plainLoad, second = b.plainLoad;
  auto isSameSubscript = [](Value x, Value y) {
    auto i = dyn_cast<BlockArgument>(x), j = dyn_cast<BlockArgument>(y);
    return x == y || (i && j && i.getArgNumber() == j.getArgNumber() &&
                      i.getOwner()->getParentOp()->getName() ==
                          j.getOwner()->getParentOp()->getName());
  };
  return first && second && first.getTensor() == second.getTensor() &&
         llvm::equal(first.getSubscripts(), second.getSubscripts(),
                     isSameSubscript);
}

static Problem::Loop describeLoop(const ContractionLoop &contractions,
                                  IntegerAnalysis &integers) {
  const Contraction &first = contractions.front();
  ein::ReduceOp reduce = first.reduce;
  Problem::Loop loop{first.depthName(), 1, 1, int64_t(contractions.size())};
  for (auto [number, lower, upper] :
       llvm::enumerate(reduce.getLower(), reduce.getUpper())) {
    int64_t &count = number == first.depthIndex ? loop.length : loop.repeats;
    count = clampedProduct(
        count, std::clamp<int64_t>(integers.typicalLengthOf(lower, upper), 1,
                                   INT32_MAX));
  }
  for (const Contraction &contraction : contractions)
    for (const ContractionOperand &source : contraction.operands) {
      if (llvm::any_of(loop.operands, [&](auto &other) {
            return isSameTile(other.source, source);
          }))
        continue;
      int64_t bytes = tile::bytesOf(source.value.getType());
      Problem::Operand operand{source, bytes, false, maxAccessBytes};
      for (ein::LoadOp load : loadsBehind(source.value)) {
        ein::TensorType type = load.getTensor().getType();
        operand.alignment = std::min<int64_t>(
            operand.alignment, type.getUnit() ? type.getAlign() : bytes);
      }
      // A tail that needs a mask is computed, and not copied.
      operand.isCopy =
          source.plainLoad &&
          (!contraction.isProduct ||
           endsWithTensor(contraction, source, contractionGranule) ||
           (integers.isMultipleOf(reduce.getLower()[first.depthIndex], 64) &&
            integers.isMultipleOf(reduce.getUpper()[first.depthIndex], 64)));
      loop.allowsLongSteps &=
          !operand.isCopy ||
          endsWithTensor(contraction, source, contractionGranule) ||
          (integers.isMultipleOf(reduce.getLower()[first.depthIndex],
                                 contractionGranule) &&
           integers.isMultipleOf(reduce.getUpper()[first.depthIndex],
                                 contractionGranule));
      loop.operands.push_back(operand);
    }
  return loop;
}

static std::optional<Problem> describe(ein::StageOp stage, unsigned m,
                                       unsigned n,
                                       const Architecture &architecture,
                                       IndexUses &uses) {
  Block &body = *stage.getBody();
  auto loops =
      findContractions(stage, body.getArgument(m), body.getArgument(n), uses);
  if (loops.empty())
    return std::nullopt;

  IntegerAnalysis integers;
  Problem problem{stage.getContext(),
                  &architecture,
                  {stage.getIndexName(m), stage.getIndexName(n)},
                  {1, 1},
                  1};
  for (auto [number, extent] : llvm::enumerate(stage.getExtents())) {
    int64_t &count = number == m   ? problem.extents[0]
                     : number == n ? problem.extents[1]
                                   : problem.batches;
    count = clampedProduct(count, typicalExtent(integers, extent));
  }
  problem.multiplicand = loops.front().front().multiplicand;
  for (const ContractionLoop &loop : loops) {
    problem.loops.push_back(describeLoop(loop, integers));
    for (Contraction contraction : loop) {
      problem.accumulatorWords +=
          llvm::divideCeil(tile::bytesOf(contraction.reduce.getType(0)), 4);
      if (contraction.multiplicand != problem.multiplicand)
        problem.multiplicand.reset();
    }
  }
  return problem;
}

/// The pair of indices that the request names; else that with the most reuse.
static std::optional<Problem> chooseProblem(ein::StageOp stage,
                                            const Schedule &request,
                                            const Architecture &architecture) {
  auto merit = [&](const Problem &problem) {
    int named = 0;
    for (StringRef axis : problem.axes)
      named += lookup(request.tile, axis) > 1 ||
               lookup(request.registers, axis) > 1 ||
               lookup(request.warps, axis) > 1;
    auto [m, n] = problem.extents;
    return std::tuple(named, problem.accumulatorWords,
                      std::min<int64_t>(m, 256) * std::min<int64_t>(n, 256));
  };
  IndexUses uses;
  std::optional<Problem> best;
  for (unsigned n = 0; n < stage.getExtents().size(); ++n)
    for (unsigned m = 0; m < n; ++m)
      if (auto problem = describe(stage, m, n, architecture, uses);
          problem && (!best || merit(*problem) >= merit(*best)))
        best = std::move(problem);

  // The 64 rows of wgmma would be mostly idle, but it can have as few as 8
  // columns.
  if (best && best->multiplicand && architecture.has(Mma::Wgmma) &&
      request.keys().empty() && request.usesHeuristic() &&
      best->extents[Lhs] <= 32 && best->extents[Rhs] >= 64) {
    auto numberOf = [&](StringRef name) {
      auto names = stage.getIndices().getAsValueRange<StringAttr>();
      return unsigned(std::distance(names.begin(), llvm::find(names, name)));
    };
    if (auto swapped = describe(stage, numberOf(best->axes[Rhs]),
                                numberOf(best->axes[Lhs]), architecture, uses))
      return swapped;
  }
  return best;
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

namespace {
class Search {
public:
  Search(const Problem &problem, const Schedule &request)
      : problem(problem), request(request),
        requestAttr(request.toAttr(problem.context)) {
    current.problem = &problem;
    for (auto [axis, index] : llvm::enumerate(problem.axes))
      current.askedRegisters[axis] = lookup(request.registers, index);
    current.vector =
        request.vector.value_or(request.usesHeuristic() ? maxAccessBytes : 1);
  }

  Planned run() {
    for (Mma mma : options(request.mma, {Mma::Wgmma, Mma::Sync, Mma::None},
                           {Mma::None})) {
      current.mma = mma;
      chooseStaging();
      // The first way to copy that works is never the slower one.
      for (Copy copy :
           options(request.copy, {Copy::Tma, Copy::Async, Copy::Registers},
                   {Copy::Registers})) {
        current.copy = copy;
        if ((copy != Copy::Tma || mma != Mma::None || request.copy) &&
            passes({Check::Instruction, Check::Staging}) && searchTiles())
          break;
      }
    }
    if (best)
      return toSchedule(*best);
    return refusal;
  }

  double bestCycles() const { return bestCost.second; }

  /// After `run`: the best candidate for each tile and depth, with its cycles.
  SmallVector<Ranked, 0> shortlist() {
    return llvm::map_to_vector<0>(bestByTile, [&](auto &entry) {
      return Ranked{toSchedule(entry.second.first), entry.second.second};
    });
  }

private:
  /// The values to try: the one asked for; else the heuristic's; else, with
  /// the heuristic off, those that ask for nothing more than the rest needs.
  template <typename T>
  SmallVector<T, 8> options(std::optional<T> asked, SmallVector<T, 8> tuned,
                            SmallVector<T, 8> plain) {
    return asked                     ? SmallVector<T, 8>{*asked}
           : request.usesHeuristic() ? tuned
                                     : plain;
  }

  /// Runs checks, and keeps the refusal of the candidate that came furthest.
  /// Later candidates have more warps, and so the fewest accumulators each.
  bool passes(std::initializer_list<Check> checks) {
    return llvm::all_of(checks, [&](Check check) {
      if (satisfies(current, check, nullptr))
        return true;
      if (check > furthest ||
          (check == furthest && check == Check::Accumulators)) {
        furthest = check;
        satisfies(current, check, &refusal);
      }
      return false;
    });
  }

  void chooseStaging() {
    current.buffers.clear();
    for (auto [number, loop] : llvm::enumerate(problem.loops))
      for (const Problem::Operand &operand : loop.operands) {
        ein::StagingAttr staging = stagingFor(operand);
        unsigned rows =
            operand.source.contiguousAxis ^ unsigned(staging.getTransposed());
        if (current.mma == Mma::Wgmma && operand.bytes != 2)
          rows = reductionAxisOf(operand.source.side);
        current.buffers.push_back({&operand, unsigned(number), staging, rows});
      }
  }

  ein::StagingAttr stagingFor(const Problem::Operand &operand) {
    const ContractionOperand &source = operand.source;
    Arrangement arrangement = Arrangement::None;
    int64_t padding = 0;
    bool transposed = false;
    // An earlier operand of the same tensor has settled the matter.
    for (const Candidate::Buffer &buffer : current.buffers)
      if (llvm::is_contained(source.tensors, buffer.staging.getTensor()))
        return buffer.staging;
    StringRef tensor = source.tensors.empty() ? "" : source.tensors.front();
    if (ein::StagingAttr asked = stagingOf(source, requestAttr)) {
      arrangement = asked.getArrangement();
      padding = asked.getPadding();
      transposed = asked.getTransposed();
      tensor = asked.getTensor();
      if (arrangement == Arrangement::Dense && current.mma == Mma::Wgmma)
        arrangement = Arrangement::Swizzle;
    } else if (current.mma == Mma::Wgmma ||
               (current.mma == Mma::Sync && request.usesHeuristic())) {
      arrangement = Arrangement::Swizzle;
    } else if (current.mma == Mma::Wmma) {
      arrangement = request.usesHeuristic() && request.copy != Copy::Tma
                        ? Arrangement::Pad
                        : Arrangement::Dense;
    } else if (request.usesHeuristic()) {
      // A thread wants a run of its own rows or columns for each k.
      transposed = source.contiguousAxis != source.side &&
                   request.copy.value_or(Copy::Registers) == Copy::Registers;
      arrangement =
          source.contiguousAxis != source.side && request.copy != Copy::Tma
              ? Arrangement::Pad
              : Arrangement::Dense;
    }
    if (arrangement == Arrangement::Pad && !padding)
      padding = maxAccessBytes / operand.bytes;
    return ein::StagingAttr::get(problem.context, tensor, arrangement, padding,
                                 transposed);
  }

  SmallVector<int64_t, 8> tileOptions(unsigned axis) {
    SmallVector<int64_t, 8> extents = {256, 128, 64, 32, 16, 8};
    if (std::optional<int64_t> registers =
            lookup(request.registers, problem.axes[axis]))
      extents = llvm::map_to_vector<8>(
          llvm::seq(8), [&](int bits) { return *registers << (7 - bits); });
    return options(lookup(request.tile, problem.axes[axis]), extents, extents);
  }

  bool searchTiles() {
    bool found = false;
    auto warpOptions = [&](unsigned axis) {
      return options<int64_t>(lookup(request.warps, problem.axes[axis]),
                              {1, 2, 4, 8, 16, 32}, {1, 2, 4, 8, 16, 32});
    };
    for (int64_t m : tileOptions(Lhs))
      for (int64_t n : tileOptions(Rhs))
        for (int64_t warpsM : warpOptions(Lhs))
          for (int64_t warpsN : warpOptions(Rhs)) {
            current.tile = {m, n};
            current.warps = {warpsM, warpsN};
            found |= searchLanes();
          }
    return found;
  }

  bool searchLanes() {
    if (current.mma != Mma::None) {
      current.lanes = {8, 4};
      return passes({Check::Geometry, Check::RegisterBlock}) &&
             searchPipelines();
    }
    // A lone warp may have more lanes than its tile has work for.
    bool found = false;
    for (int64_t used = warpSize;
         used >= (current.warpCount() == 1 ? 1 : warpSize) && !found; used /= 2)
      for (int64_t lanes = 1; lanes <= used; lanes *= 2) {
        current.lanes = {lanes, used / lanes};
        found |= passes({Check::Geometry, Check::RegisterBlock}) &&
                 searchPipelines();
      }
    return found;
  }

  bool searchPipelines() {
    bool found = false;
    bool isScalar = current.mma == Mma::None;
    int64_t step = isScalar ? 8 : 32 / bytesOf(*problem.multiplicand);
    SmallVector<int64_t, 8> depths = {4 * step, 2 * step, step};
    // Small tiles have room for long steps, which are fewer to wait for.
    if (8 * step <= contractionGranule &&
        llvm::all_of(problem.loops,
                     std::mem_fn(&Problem::Loop::allowsLongSteps)) &&
        current.tile[Lhs] + current.tile[Rhs] <= 192)
      depths.insert(depths.begin(), 8 * step);
    if (isScalar)
      depths = current.stagesAny() ? SmallVector<int64_t, 8>{16, 8}
                                   : SmallVector<int64_t, 8>{4, 1};
    for (int64_t depth : options<int64_t>({}, depths, {isScalar ? 1 : step})) {
      current.depths =
          llvm::map_to_vector<1>(problem.loops, [&](const Problem::Loop &loop) {
            return lookup(request.tile, loop.index).value_or(depth);
          });
      for (int64_t stages :
           options<int64_t>(request.prefetch, stageOptions(), {1})) {
        current.stages = stages;
        current.reorder = request.reorder.value_or(
            request.usesHeuristic() && current.stagesAny() && stages > 1);
        if (passes({Check::Pipeline}))
          found |= searchOccupancy();
      }
    }
    return found;
  }

  SmallVector<int64_t, 8> stageOptions() {
    if (current.hasProducer())
      return {8, 6, 5, 4, 3, 2, 1};
    if (llvm::all_of(current.buffers, [&](auto &buffer) {
          return current.copyOf(buffer) == Copy::Async;
        }))
      return {4, 3, 2, 1};
    return {2, 1};
  }

  bool searchOccupancy() {
    bool found = false;
    for (int64_t occupancy :
         options<int64_t>(request.occupancy, {1, 2, 4}, {1})) {
      current.occupancy = occupancy;
      if (!passes({Check::Threads, Check::Accumulators, Check::SharedMemory,
                   Check::CodeSize}))
        break;
      found = true;
      std::pair<int64_t, double> cost(
          request.usesHeuristic() ? 0 : departureFromPlain(),
          estimateCycles(current));
      auto rival = bestByTile
                       .try_emplace({current.tile[Lhs], current.tile[Rhs],
                                     current.depths.front(), occupancy},
                                    current, cost.second)
                       .first;
      if (cost.second < rival->second.second)
        rival->second = {current, cost.second};
      if (!best || cost < bestCost) {
        best = current;
        bestCost = cost;
      }
    }
    return found;
  }

  /// Without the heuristic, a block has 8 warps and as few registers as the
  /// request allows.
  int64_t departureFromPlain() {
    return std::abs(current.warpCount() - 8) * 4096 +
           current.registers(Lhs) * current.registers(Rhs);
  }

  Schedule toSchedule(const Candidate &candidate);

  const Problem &problem;
  const Schedule &request;
  ein::ScheduleAttr requestAttr;
  Candidate current;
  std::optional<Candidate> best;
  std::pair<int64_t, double> bestCost;
  std::map<std::array<int64_t, 4>, std::pair<Candidate, double>> bestByTile;
  std::optional<Check> furthest;
  Refusal refusal;
};
} // namespace

Schedule Search::toSchedule(const Candidate &candidate) {
  auto extent = [&](StringRef index, int64_t value) {
    return ein::ExtentAttr::get(problem.context, index, value);
  };
  Schedule schedule;
  for (auto [axis, index] : llvm::enumerate(problem.axes)) {
    schedule.tile.push_back(extent(index, candidate.tile[axis]));
    schedule.registers.push_back(extent(index, candidate.registers(axis)));
    schedule.warps.push_back(extent(index, candidate.warps[axis]));
  }
  for (auto [loop, depth] : llvm::zip_equal(problem.loops, candidate.depths))
    if (!llvm::is_contained(llvm::drop_begin(schedule.tile, 2),
                            extent(loop.index, depth)))
      schedule.tile.push_back(extent(loop.index, depth));
  for (const Candidate::Buffer &buffer : candidate.buffers)
    if (!llvm::is_contained(schedule.shared, buffer.staging))
      schedule.shared.push_back(buffer.staging);
  schedule.vector = candidate.vector;
  schedule.prefetch = candidate.stages;
  schedule.reorder = candidate.reorder;
  schedule.mma = candidate.mma;
  schedule.copy = candidate.copy;
  schedule.occupancy = candidate.occupancy;

  // A producer can fill the ring for the next tile while this one is stored.
  int64_t resident = problem.architecture->processors * candidate.occupancy;
  schedule.persist = request.persist.value_or(request.usesHeuristic() &&
                                              candidate.hasProducer());
  // Blocks that run together share most when their tiles make a square.
  double squareRows = std::sqrt(double(resident * candidate.tile[Rhs]) /
                                double(candidate.tile[Lhs]));
  schedule.group = request.group.value_or(
      request.usesHeuristic()
          ? llvm::bit_floor(uint64_t(std::max(1.0, squareRows)))
          : 1);
  return schedule;
}

/// Refuses what no search can mend.
static std::optional<Refusal> screen(const Problem &problem,
                                     const Schedule &request) {
  constexpr int64_t maxExtent = 4096, maxStages = 32;
  for (auto [key, extents] : {std::pair("tile", &request.tile),
                              {"registers", &request.registers},
                              {"warps", &request.warps}})
    for (ein::ExtentAttr extent : *extents) {
      bool isUsed = llvm::is_contained(problem.axes, extent.getIndex()) ||
                    llvm::any_of(problem.loops, [&](auto &loop) {
                      return loop.index == extent.getIndex();
                    });
      if (isUsed && extent.getValue() > maxExtent)
        return Refusal{{key},
                       llvm::formatv("{0} = {1} is above the limit of {2}",
                                     extent.getIndex(), extent.getValue(),
                                     maxExtent)};
    }
  for (ein::ExtentAttr warps : request.warps)
    if (!llvm::isPowerOf2_64(warps.getValue()))
      return Refusal{
          {"warps"},
          "the number of warps along an index must be a power of two"};
  for (auto [key, count] : {std::pair("prefetch", request.prefetch),
                            {"occupancy", request.occupancy}})
    if (count > maxStages)
      return Refusal{{key},
                     llvm::formatv("{0} {1} is above the limit of {2}", key,
                                   *count, maxStages)};
  for (ein::StagingAttr staging : request.shared)
    if (staging.getPadding() > maxExtent)
      return Refusal{
          {keyOf(staging)},
          llvm::formatv("padding is limited to {0} elements", maxExtent)};
  if (request.group > maxExtent)
    return Refusal{{"group"},
                   llvm::formatv("group {0} is above the limit of {1}",
                                 *request.group, maxExtent)};
  return std::nullopt;
}

std::optional<Planned>
heddle::planContraction(ein::StageOp stage, const Schedule &request,
                        const Architecture &architecture) {
  std::optional<Problem> problem = chooseProblem(stage, request, architecture);
  if (!problem)
    return std::nullopt;
  if (std::optional<Refusal> refusal = screen(*problem, request))
    return *refusal;
  return Search(*problem, request).run();
}

SmallVector<Ranked, 0>
heddle::rankContraction(ein::StageOp stage, const Schedule &request,
                        const Architecture &architecture) {
  std::optional<Problem> problem = chooseProblem(stage, request, architecture);
  if (!problem || screen(*problem, request))
    return {};
  Search search(*problem, request);
  search.run();
  SmallVector<Ranked, 0> ranked = search.shortlist();
  llvm::sort(ranked, [](const Ranked &a, const Ranked &b) {
    return a.cycles < b.cycles;
  });
  return ranked;
}

//===----------------------------------------------------------------------===//
// Advice for the ein passes
//===----------------------------------------------------------------------===//

int64_t heddle::contractionPartsFor(ein::StageOp stage,
                                    const Architecture &architecture) {
  // A second launch, and the bytes that all multiprocessors move in a cycle.
  constexpr double launchCycles = 3500, bytesPerCycle = 2500;
  constexpr int64_t leastTile = 128 * 128;
  const Schedule request;
  std::optional<Problem> whole = chooseProblem(stage, request, architecture);
  if (!whole || whole->loops.size() != 1)
    return 1;
  double points = double(whole->batches) * double(whole->extents[Lhs]) *
                  double(whole->extents[Rhs]),
         bestCycles = INFINITY;
  int64_t best = 1, length = whole->loops.front().length;
  for (int64_t parts = 1; parts * contractionGranule <= length &&
                          points * double(parts) <=
                              double(2 * leastTile * architecture.processors) &&
                          parts <= 2 * architecture.processors;
       parts *= 2) {
    Problem part = *whole;
    part.batches *= parts;
    part.loops.front().length = llvm::divideCeil(length, parts);
    Search search(part, request);
    if (!std::holds_alternative<Schedule>(search.run()))
      break;
    double cycles =
        search.bestCycles() +
        (parts > 1 ? launchCycles + 8 * points * double(parts) / bytesPerCycle
                   : 0);
    if (cycles < bestCycles)
      std::tie(best, bestCycles) = std::pair(parts, cycles);
  }
  return best;
}

SmallVector<Packing> heddle::packingsFor(ein::StageOp stage,
                                         const Architecture &architecture) {
  // Below these, threads fill the ring about as fast as another launch copies.
  constexpr double leastElements = 1 << 19;
  constexpr int64_t leastReuse = 256;
  std::optional<Problem> problem =
      chooseProblem(stage, Schedule(), architecture);
  SmallVector<Packing> packings;
  if (!problem || !problem->multiplicand)
    return packings;
  for (const Problem::Loop &loop : problem->loops) {
    int64_t first = packings.size();
    bool isLarge = false;
    for (const Problem::Operand &operand : loop.operands) {
      const ContractionOperand &source = operand.source;
      bool mustTurn = architecture.has(Mma::Wgmma) && operand.bytes != 2 &&
                      source.contiguousAxis == source.side;
      bool isAwkward = source.plainLoad && operand.alignment < maxAccessBytes;
      if (!isAwkward && !((mustTurn || !source.plainLoad) &&
                          problem->extents[1 - source.side] >= leastReuse))
        continue;
      isLarge |= double(problem->batches) *
                     double(problem->extents[source.side]) *
                     double(loop.length) >=
                 leastElements;
      packings.push_back(
          {source.value,
           operand.bytes != 2 || source.contiguousAxis != source.side
               ? loop.index
               : problem->axes[source.side]});
    }
    if (!isLarge)
      packings.truncate(first);
  }
  return packings;
}
