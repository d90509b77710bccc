//===- PlanSweeps.cpp - Schedules of stages with no contraction -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Distribution.h"
#include "Planners.h"
#include "heddle/Analysis/Contraction.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;

using Axis = Distribution::Axis;

constexpr int64_t maxThreads = 512;

/// What \p extents asks for under any name of \p axis.
static std::optional<int64_t> askedOf(const Axis &axis,
                                      const Schedule::Extents &extents) {
  for (StringRef name : axis.names)
    if (std::optional<int64_t> value = lookup(extents, name))
      return value;
  return std::nullopt;
}

/// Moves a factor of two from the registers of an axis to its threads, or back.
static bool trade(Distribution &distribution, const Schedule &request,
                  bool forThreads) {
  SmallVector<Axis *> open;
  for (Axis &axis : distribution.axes)
    if (!askedOf(axis, request.registers) &&
        (forThreads ? axis.registers : axis.threads) % 2 == 0)
      open.push_back(&axis);
  if (open.empty())
    return false;
  // The last axis is the first to gain threads, until its runs would be cut.
  Axis *axis = open.front();
  if (forThreads && open.back()->registers > distribution.run)
    axis = open.back();
  (forThreads ? axis->threads : axis->registers) *= 2;
  (forThreads ? axis->registers : axis->threads) /= 2;
  return true;
}

/// Halves the \p share of an axis whose extent is still open.
static bool shrink(Distribution &distribution, int64_t Axis::*share) {
  for (Axis &axis : distribution.axes)
    if (!axis.isFixed && axis.*share % 2 == 0) {
      axis.*share /= 2;
      return true;
    }
  return false;
}

/// Sets what the user chose, and brings the totals back near the heuristic's.
static std::optional<Refusal> obey(Distribution &distribution,
                                   const Schedule &request) {
  int64_t elementGoal =
      std::max<int64_t>(distribution.elementsPerThread(),
                        distribution.hasScalarLoops ? 1 : distribution.run);
  int64_t threadGoal = std::max<int64_t>(distribution.threads(), 4 * warpSize),
          warps = 0;
  bool isAsked = false;
  for (Axis &axis : distribution.axes) {
    std::optional<int64_t> tile = askedOf(axis, request.tile),
                           registers = askedOf(axis, request.registers);
    if (std::optional<int64_t> along = askedOf(axis, request.warps))
      warps =
          std::min(std::max<int64_t>(warps, 1) * std::min(*along, maxThreads),
                   maxThreads);
    if (!tile && !registers)
      continue;
    isAsked = axis.isFixed = true;
    if (tile)
      axis.threads = registers ? *tile / *registers
                               : std::min(axis.threads, powerOfTwoIn(*tile));
    axis.registers = std::min<int64_t>(
        registers ? *registers : *tile / axis.threads, INT32_MAX);
    if (!llvm::isPowerOf2_64(axis.threads) ||
        (tile && registers && *tile % *registers))
      return Refusal{
          {"registers"},
          llvm::formatv(
              "the tile of '{0}' must be a power of two times its registers",
              axis.names.front())};
    if (axis.isScanned && !llvm::isPowerOf2_64(axis.registers))
      return Refusal{
          {"tile", "registers"},
          llvm::formatv("a scan over '{0}' needs a tile that is a power of two",
                        axis.names.front())};
  }
  if (!isAsked && !warps)
    return std::nullopt;

  int64_t threadLimit = warps ? warps * warpSize : maxThreads;
  while (distribution.elementsPerThread() > elementGoal &&
         ((distribution.threads() < threadGoal &&
           trade(distribution, request, true)) ||
          shrink(distribution, &Axis::registers) ||
          (distribution.threads() < threadLimit &&
           trade(distribution, request, true)) ||
          shrink(distribution, &Axis::threads))) {
  }
  while (distribution.threads() > threadLimit &&
         (shrink(distribution, &Axis::threads) ||
          trade(distribution, request, false))) {
  }
  while (warps && distribution.threads() < threadLimit &&
         trade(distribution, request, true)) {
  }
  if (warps &&
      (!llvm::isPowerOf2_64(warps) || warps > Architecture::warpsPerBlock))
    return Refusal{{"warps"},
                   "a block needs a power of two of warps, at most 32"};
  if (int64_t limit =
          warps ? threadLimit : Architecture::warpsPerBlock * warpSize;
      distribution.threads() > limit)
    return Refusal{
        {"registers", "tile"},
        llvm::formatv("a block would need {0} threads, but the limit is {1}",
                      distribution.threads(), limit)};
  return std::nullopt;
}

static std::optional<Refusal> chooseCluster(Distribution &distribution,
                                            const Schedule &request,
                                            const Architecture &architecture) {
  if (request.cluster && distribution.allowsCluster()) {
    distribution.cluster = *request.cluster;
    if (!llvm::isPowerOf2_64(*request.cluster) ||
        *request.cluster > architecture.blocksPerCluster)
      return Refusal{
          {"cluster"},
          llvm::formatv(
              "a cluster on {0} has a power of two of blocks, at most {1}",
              architecture.name, architecture.blocksPerCluster)};
    if (request.persist == true && *request.cluster > 1)
      return Refusal{
          {"cluster"},
          "the blocks of a cluster that shares a reduction cannot persist"};
  } else if (request.persist == true ||
             (distribution.inner &&
              askedOf(*distribution.inner, request.tile))) {
    distribution.cluster = 1;
  }
  // A tile that spans rows with different ranges has no common steps.
  IndexUses uses;
  for (Axis &axis : distribution.axes)
    for (Sweep &sweep : distribution.sweeps)
      if (!axis.isInner && axis.extent() > 1 &&
          sweep.variesWith(axis.ranges.front().index, uses))
        distribution.cluster = 1;
  return std::nullopt;
}

/// Shared memory turns a tile that is read one way and used another, or holds
/// rows that would take too many registers.
static void chooseStaging(ein::StageOp stage, const Distribution &distribution,
                          const Schedule &request, Schedule &schedule) {
  using ein::Arrangement;
  auto isAsked = [&](Arrangement arrangement) {
    return llvm::any_of(request.shared, [&](ein::StagingAttr staging) {
      return staging.getArrangement() == arrangement;
    });
  };
  if (isAsked(Arrangement::None))
    return;
  bool canPark = distribution.canParkRows() && !*schedule.persist;
  for (ein::StagingAttr asked : request.shared)
    if (canPark && asked.getArrangement() == Arrangement::Dense &&
        !asked.getTransposed() &&
        stage
            .walk([&](ein::LoadOp load) {
              return WalkResult(
                  failure(ein::declarationOf(load.getTensor()).getName() ==
                          asked.getTensor()));
            })
            .wasInterrupted())
      schedule.shared.push_back(asked);
  auto stageAll = [&](Arrangement arrangement) {
    schedule.shared.push_back(
        ein::StagingAttr::get(stage.getContext(), "", arrangement, 0, false));
  };
  if (request.usesHeuristic() && schedule.shared.empty() && canPark &&
      distribution.shouldParkRows())
    stageAll(Arrangement::Dense);
  if (!schedule.shared.empty())
    schedule.copy = ein::Copy::Async;
  else if (request.usesHeuristic() && distribution.isTransposing())
    stageAll(Arrangement::Pad);
}

static Planned plan(ein::StageOp stage, const Schedule &request,
                    const Architecture &architecture) {
  Distribution distribution(stage, architecture, request.usesHeuristic());
  if (std::optional<Refusal> refusal = obey(distribution, request))
    return *refusal;
  if (std::optional<Refusal> refusal =
          chooseCluster(distribution, request, architecture))
    return *refusal;
  if (int64_t limit = distribution.hasScalarLoops ? 32 : 128;
      distribution.elementsPerThread() > limit)
    return Refusal{{"tile", "registers"},
                   llvm::formatv("a thread would compute at least {0} elements "
                                 "of {1}, but the limit is {2}",
                                 distribution.elementsPerThread(),
                                 stage.getName(), limit)};

  Schedule schedule;
  schedule.vector =
      request.vector.value_or(request.usesHeuristic() ? maxAccessBytes : 1);
  schedule.persist = request.persist.value_or(false);
  schedule.stream = request.stream.value_or(request.usesHeuristic() &&
                                            distribution.rereadsFromCache());
  chooseStaging(stage, distribution, request, schedule);
  if (distribution.cluster > 1)
    schedule.cluster = distribution.cluster;
  auto add = [&](Schedule::Extents &extents, StringRef name, int64_t value) {
    extents.push_back(ein::ExtentAttr::get(stage.getContext(), name, value));
  };
  int64_t warps = 1;
  for (const Axis &axis : distribution.axes) {
    if (axis.extent() == 1 && !axis.isScanned &&
        (&axis != distribution.inner || !schedule.cluster))
      continue;
    add(schedule.tile, axis.names.front(), axis.extent());
    add(schedule.registers, axis.names.front(), axis.registers);
    if (std::optional<int64_t> asked = askedOf(axis, request.warps)) {
      add(schedule.warps, axis.names.front(), *asked);
      warps *= *asked;
    }
  }
  if (warps * warpSize < distribution.threads()) {
    warps = distribution.threads() / warpSize;
    schedule.warps.clear();
    add(schedule.warps, schedule.tile.back().getIndex(), warps);
  }
  if (request.occupancy &&
      llvm::none_of(stage->getBlock()->getOps<ein::StageOp>(),
                    hasContraction)) {
    schedule.occupancy = request.occupancy;
    if (*request.occupancy >
        architecture.warpsPerProcessor / std::max<int64_t>(warps, 2))
      return Refusal{
          {"occupancy"},
          llvm::formatv(
              "at most {0} blocks of {1} warps fit on a multiprocessor",
              architecture.warpsPerProcessor / std::max<int64_t>(warps, 2),
              warps)};
  } else if (schedule.copy) {
    // As many blocks as shared memory holds, if each thread keeps 80 registers.
    constexpr int64_t mostWarps = 24;
    int64_t bytes = distribution.threads() * distribution.elementsPerThread() *
                    distribution.bytesPerPoint;
    schedule.occupancy = std::max<int64_t>(
        std::min(architecture.sharedPerBlock /
                     (bytes + 4 * Architecture::reservedShared),
                 mostWarps / warps),
        1);
  } else if (*schedule.persist) {
    schedule.occupancy = std::clamp<int64_t>(32 / warps, 1, 16);
  }
  return schedule;
}

Planned heddle::planSweeps(ein::StageOp stage, const Schedule &request,
                           const Architecture &architecture) {
  Planned planned = plan(stage, request, architecture);
  if (std::holds_alternative<Schedule>(planned) ||
      llvm::hasSingleElement(stage->getBlock()->getOps<ein::StageOp>()))
    return planned;

  // What was meant for another stage need not suit this one. A directive that
  // no stage takes is refused later.
  Schedule essential = request.without("registers").without("warps");
  llvm::erase_if(essential.tile, [&](ein::ExtentAttr extent) {
    return !llvm::is_contained(stage.getIndices().getAsValueRange<StringAttr>(),
                               extent.getIndex());
  });
  return plan(stage, essential, architecture);
}
