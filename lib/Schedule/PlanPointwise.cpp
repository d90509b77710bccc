//===- PlanPointwise.cpp - Schedules of stages without reuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planners.h"
#include "heddle/Analysis/Contraction.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;

/// The stage's indices in the order in which they deserve a share of the tile:
/// those along which its stores and loads are contiguous, then the innermost.
static SetVector<unsigned> rankIndices(ein::StageOp stage,
                                       unsigned &contiguous) {
  SetVector<unsigned> ranked;
  IndexUses uses;
  auto note = [&](auto access) {
    if (std::optional<unsigned> unit = access.getTensor().getType().getUnit())
      for (BlockArgument index : llvm::reverse(stage.getBody()->getArguments()))
        if (uses.uses(access.getSubscripts()[*unit], index))
          return void(ranked.insert(index.getArgNumber()));
  };
  stage.walk([&](ein::StoreOp store) { note(store); });
  for (auto load : stage.getOps<ein::LoadOp>())
    if (load.getSubscripts().size() > 1)
      note(load);
  contiguous = ranked.size();
  ranked.insert_range(
      llvm::reverse(llvm::seq<unsigned>(stage.getExtents().size())));
  return ranked;
}

Planned heddle::planPointwise(ein::StageOp stage, const Schedule &request) {
  bool hasLoop = false;
  int64_t widestBytes = 1;
  stage.walk([&](Operation *op) {
    hasLoop |= isa<ein::ReduceOp, LoopLikeOpInterface>(op);
    if (auto store = dyn_cast<ein::StoreOp>(op))
      widestBytes =
          std::max(widestBytes, tile::bytesOf(store.getValue().getType()));
  });
  Schedule schedule;
  schedule.vector =
      request.vector.value_or(request.usesHeuristic() ? maxAccessBytes : 1);
  schedule.persist = request.persist.value_or(false);

  // Two full-width accesses a thread keep enough loads in flight.
  constexpr int64_t usualWarps = 4;
  int64_t perThread = hasLoop || !request.usesHeuristic()
                          ? 1
                          : 2 * maxAccessBytes / widestBytes;
  int64_t budget = usualWarps * warpSize * perThread;

  SmallVector<int64_t> extents(stage.getExtents().size());
  constexpr int64_t maxElements = 1 << 20;
  int64_t elements = 1;
  for (auto [number, extent] : llvm::enumerate(extents))
    if (std::optional<int64_t> asked =
            lookup(request.tile, stage.getIndexName(number))) {
      extent = *asked;
      elements =
          std::min(elements * std::min(extent, maxElements), maxElements);
    }

  IntegerAnalysis integers;
  unsigned contiguous = 0;
  for (auto [place, number] : llvm::enumerate(rankIndices(stage, contiguous))) {
    if (extents[number])
      continue;
    int64_t share =
        llvm::bit_floor(uint64_t(std::max<int64_t>(budget / elements, 1)));
    // A transpose needs runs both ways.
    if (place + 1 < contiguous)
      share = std::min<int64_t>(share, warpSize);
    int64_t typical = std::clamp<int64_t>(
        integers.typicalValueOf(stage.getExtents()[number]), 1, budget);
    extents[number] = std::min<int64_t>(share, llvm::PowerOf2Ceil(typical));
    elements *= extents[number];
  }

  int64_t spread = powerOfTwoIn(elements);
  int64_t warps = std::clamp<int64_t>(spread / (warpSize * perThread), 1, 16);
  int64_t held = elements / std::min(spread, warps * warpSize);
  if (int64_t limit = hasLoop ? 32 : 128; held > limit)
    return Refusal{{"tile"},
                   llvm::formatv("a thread would compute at least {0} elements "
                                 "of {1}, but the limit is {2}",
                                 held, stage.getName(), limit)};

  for (auto [number, extent] : llvm::enumerate(extents))
    if (extent > 1)
      schedule.tile.push_back(ein::ExtentAttr::get(
          stage.getContext(), stage.getIndexName(number), extent));
  if (warps > 1)
    schedule.warps.push_back(ein::ExtentAttr::get(
        stage.getContext(), schedule.tile.back().getIndex(), warps));
  return schedule;
}
