//===- Proposals.cpp - Schedules for the tuner to try ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/Proposals.h"

#include "Planners.h"
#include "heddle/Analysis/Integers.h"

using namespace mlir;
using namespace heddle;
using ein::Arrangement;

/// How many of a contraction's ranked schedules are tried before any is varied,
/// and how many in all. Each round of variations takes a few more leaders.
static constexpr size_t firstRanked = 8, mostRanked = 32, leadersInRound = 3;

/// The compiler's own indices and tensors have no name in the source.
static bool isNameable(StringRef name) {
  return !name.empty() && !name.contains('.');
}

/// Adds to \p request whatever it leaves open and \p choice can spell.
static Schedule complete(Schedule request, const Schedule &choice) {
  for (auto field : {&Schedule::tile, &Schedule::registers, &Schedule::warps,
                     &Schedule::split})
    for (ein::ExtentAttr extent : choice.*field)
      if (isNameable(extent.getIndex()) &&
          !lookup(request.*field, extent.getIndex()))
        (request.*field).push_back(extent);

  auto isStaged = [](ein::StagingAttr staging) {
    return staging.getArrangement() != Arrangement::None;
  };
  for (ein::StagingAttr staging : choice.shared)
    if (isStaged(staging) && isNameable(staging.getTensor()) &&
        !llvm::is_contained(request.keys(), keyOf(staging)))
      request.shared.push_back(staging);
  if (request.shared.empty() && !choice.shared.empty() &&
      llvm::none_of(choice.shared, isStaged))
    request.shared.push_back(choice.shared.front());

  auto fill = [&](auto... fields) {
    ((request.*fields = request.*fields ? request.*fields : choice.*fields),
     ...);
  };
  fill(&Schedule::vector, &Schedule::prefetch, &Schedule::reorder,
       &Schedule::mma, &Schedule::copy, &Schedule::persist, &Schedule::group,
       &Schedule::occupancy, &Schedule::cluster, &Schedule::stream);
  return request;
}

static std::string spellAll(const Schedule &schedule) {
  std::string text;
  for (const std::string &key : schedule.keys())
    text += "  " + schedule.spell(key) + "\n";
  for (ein::ExtentAttr split : schedule.split)
    text += "  split " + split.getIndex().str() + " = " +
            std::to_string(split.getValue()) + "\n";
  if (schedule.heuristic)
    text += *schedule.heuristic ? "  heuristic on\n" : "  heuristic off\n";
  return text;
}

static double countPoints(ein::StageOp stage) {
  IntegerAnalysis integers;
  double points = 1;
  for (Value extent : stage.getExtents())
    points *= double(integers.typicalValueOf(extent));
  return points;
}

static double countTerms(ein::StageOp stage) {
  IntegerAnalysis integers;
  double terms = 1;
  stage.walk([&](ein::ReduceOp reduce) {
    double length = 1;
    for (auto [lower, upper] : llvm::zip(reduce.getLower(), reduce.getUpper()))
      length *= double(integers.typicalLengthOf(lower, upper));
    terms += length;
  });
  return terms * countPoints(stage);
}

namespace {
class Proposer {
public:
  Proposer(ein::KernelOp kernel, const Architecture &architecture)
      : kernel(kernel), architecture(architecture),
        request(kernel.getRequestAttr()) {}

  std::vector<std::string> run();

private:
  void add(Schedule choice) {
    if (choice.split.empty() && !choice.tile.empty())
      choice.split = ownSplit;
    if (std::string text = spellAll(complete(request, choice));
        !llvm::is_contained(proposals, text))
      proposals.push_back(std::move(text));
  }
  template <typename T, typename U>
  void addWith(Schedule choice, std::optional<T> Schedule::*field, U value) {
    choice.*field = value;
    add(choice);
  }
  ein::ExtentAttr extent(StringRef index, int64_t value) {
    return ein::ExtentAttr::get(kernel.getContext(), index, value);
  }

  void addContractions(ein::StageOp stage, ArrayRef<Ranked> ranked);
  void addPipelines(const Schedule &leader);
  void addSplits(ein::StageOp stage, const Schedule &leader);
  void addSweeps(ein::StageOp stage);

  ein::KernelOp kernel;
  const Architecture &architecture;
  Schedule request;
  /// The split that the compiler made by itself, which a schedule must repeat.
  Schedule::Extents ownSplit;
  std::vector<std::string> proposals;
};
} // namespace

void Proposer::addPipelines(const Schedule &leader) {
  addWith(leader, &Schedule::persist, !leader.persist.value_or(false));
  int64_t stages = leader.prefetch.value_or(1),
          group = leader.group.value_or(1);
  for (int64_t other : {stages + 1, stages - 1})
    if (other >= 1)
      addWith(leader, &Schedule::prefetch, other);
  for (int64_t other : {group * 2, group / 2, int64_t(1)})
    if (other >= 1)
      addWith(leader, &Schedule::group, other);
}

void Proposer::addSplits(ein::StageOp stage, const Schedule &leader) {
  // The tile has the two indices of the result, and then the reduced ones.
  if (leader.tile.size() < 3)
    return;
  ein::ExtentAttr depth = leader.tile[2];
  double points = countPoints(stage);
  double tiles = std::max(1.0, points / double(leader.tile[0].getValue() *
                                               leader.tile[1].getValue()));
  double steps = countTerms(stage) / points / double(depth.getValue());
  for (int64_t parts = 2;
       tiles * double(parts) <= 4.0 * double(architecture.processors) &&
       2.0 * double(parts) <= steps;
       parts *= 2) {
    // The model's choice for so many parts, and the leader's own.
    for (Schedule choice : {Schedule(), leader}) {
      choice.split = {extent(depth.getIndex(), parts)};
      add(choice);
    }
  }
}

void Proposer::addContractions(ein::StageOp stage, ArrayRef<Ranked> ranked) {
  if (StringRef index = stage.getIndexName(0); index.consume_back(".part")) {
    int64_t parts =
        IntegerAnalysis().typicalValueOf(stage.getExtents().front());
    for (int64_t other : {int64_t(1), parts / 2, parts * 2}) {
      Schedule choice;
      choice.split = {extent(index, other)};
      add(choice);
    }
    ownSplit = {extent(index, parts)};
  }
  for (size_t round = 0; round * firstRanked < mostRanked; ++round) {
    for (const Ranked &entry : ranked.take_front((round + 1) * firstRanked))
      add(entry.schedule);
    ArrayRef<Ranked> leaders = ranked.take_front((round + 1) * leadersInRound);
    for (const Ranked &leader : leaders)
      addSplits(stage, leader.schedule);
    for (const Ranked &leader : leaders)
      addPipelines(leader.schedule);
  }
}

void Proposer::addSweeps(ein::StageOp stage) {
  Planned planned = planSweeps(stage, request, architecture);
  const auto *chosen = std::get_if<Schedule>(&planned);
  if (!chosen)
    return;
  // The rest follows from these.
  Schedule base;
  base.tile = chosen->tile;
  base.registers = chosen->registers;
  base.cluster = chosen->cluster;
  for (StringRef index : stage.getIndices().getAsValueRange<StringAttr>())
    if (!lookup(base.tile, index)) {
      base.tile.push_back(extent(index, 1));
      base.registers.push_back(extent(index, 1));
    }

  bool otherStream = !chosen->stream.value_or(false);
  addWith({}, &Schedule::stream, otherStream);
  auto scale = [&](ein::ExtentAttr &scaled, double factor) {
    auto value = int64_t(double(scaled.getValue()) * factor);
    scaled = extent(scaled.getIndex(), std::max<int64_t>(value, 1));
  };
  std::vector<Schedule> shapes;
  for (double factor : {2.0, 0.5, 4.0, 0.25})
    for (size_t axis = 0; axis < base.tile.size(); ++axis)
      for (auto [ofTile, ofRegisters] :
           {std::pair(factor, factor), {factor, 1.0}, {1.0, factor}}) {
        Schedule &shape = shapes.emplace_back(base);
        scale(shape.tile[axis], ofTile);
        scale(shape.registers[axis], ofRegisters);
        add(shape);
      }
  for (int64_t occupancy : {1, 2, 3, 4, 6, 8})
    addWith({}, &Schedule::occupancy, occupancy);
  for (const Schedule &shape : shapes)
    addWith(shape, &Schedule::stream, otherStream);
}

std::vector<std::string> Proposer::run() {
  add({});
  ein::StageOp contraction, costliest;
  SmallVector<Ranked, 0> ranked;
  for (auto stage : kernel.getOps<ein::StageOp>()) {
    if (stage.getSchedule())
      continue;
    if (!costliest || countTerms(stage) > countTerms(costliest))
      costliest = stage;
    SmallVector<Ranked, 0> own = rankContraction(stage, request, architecture);
    if (!own.empty() &&
        (ranked.empty() || own.front().cycles > ranked.front().cycles)) {
      ranked = std::move(own);
      contraction = stage;
    }
  }
  if (contraction)
    addContractions(contraction, ranked);
  else if (costliest)
    addSweeps(costliest);
  return std::move(proposals);
}

std::vector<std::string> heddle::proposeDirectives(ein::KernelOp kernel) {
  return Proposer(kernel, *Architecture::of(kernel)).run();
}
