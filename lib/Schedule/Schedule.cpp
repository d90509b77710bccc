//===- Schedule.cpp - A schedule that can be edited -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace heddle;

Schedule::Schedule(ein::ScheduleAttr attr) {
  if (!attr)
    return;
  tile.assign(attr.getTile());
  registers.assign(attr.getRegisters());
  warps.assign(attr.getWarps());
  split.assign(attr.getSplit());
  shared.assign(attr.getShared());
  vector = attr.getVector();
  prefetch = attr.getPrefetch();
  reorder = attr.getReorder();
  mma = attr.getMma();
  copy = attr.getCopy();
  persist = attr.getPersist();
  group = attr.getGroup();
  occupancy = attr.getOccupancy();
  heuristic = attr.getHeuristic();
  cluster = attr.getCluster();
  stream = attr.getStream();
}

ein::ScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  return ein::ScheduleAttr::get(context, tile, registers, warps, split, shared,
                                vector, prefetch, reorder, mma, copy, persist,
                                group, occupancy, heuristic, cluster, stream);
}

/// Visits each directive but `shared`, which has a key for each tensor, and
/// `split` and `heuristic`, which the search cannot change.
template <typename ScheduleT, typename Visit>
static void forEachDirective(ScheduleT &schedule, Visit visit) {
  visit("tile", schedule.tile);
  visit("registers", schedule.registers);
  visit("warps", schedule.warps);
  visit("vector", schedule.vector);
  visit("prefetch", schedule.prefetch);
  visit("reorder", schedule.reorder);
  visit("mma", schedule.mma);
  visit("copy", schedule.copy);
  visit("persist", schedule.persist);
  visit("group", schedule.group);
  visit("occupancy", schedule.occupancy);
  visit("cluster", schedule.cluster);
  visit("stream", schedule.stream);
}

std::string heddle::keyOf(ein::StagingAttr staging) {
  return staging.getTensor().empty() ? "shared"
                                     : "shared " + staging.getTensor().str();
}

SmallVector<std::string> Schedule::keys() const {
  auto keys = llvm::map_to_vector(shared, keyOf);
  forEachDirective(*this,
                   [&]<typename Field>(StringRef key, const Field &field) {
                     if (field != Field())
                       keys.push_back(key.str());
                   });
  return keys;
}

Schedule Schedule::without(StringRef key) const {
  Schedule rest = *this;
  llvm::erase_if(rest.shared, [&](ein::StagingAttr staging) {
    return keyOf(staging) == key;
  });
  forEachDirective(rest, [&]<typename Field>(StringRef name, Field &field) {
    if (name == key)
      field = Field();
  });
  return rest;
}

static std::string spellValue(const Schedule::Extents &extents) {
  return llvm::join(llvm::map_range(extents,
                                    [](ein::ExtentAttr extent) {
                                      return extent.getIndex().str() + " = " +
                                             std::to_string(extent.getValue());
                                    }),
                    ", ");
}

template <typename T>
static std::string spellValue(const std::optional<T> &value) {
  if (!value)
    return "";
  if constexpr (std::is_same_v<T, bool>)
    return *value ? "on" : "off";
  else if constexpr (std::is_enum_v<T>)
    return ein::stringifyEnum(*value).str();
  else
    return std::to_string(*value);
}

static std::string spellStaging(ein::StagingAttr staging) {
  if (staging.getArrangement() == ein::Arrangement::None)
    return "shared none";
  std::string text = keyOf(staging);
  if (staging.getArrangement() == ein::Arrangement::Pad)
    text += " pad " + std::to_string(staging.getPadding());
  if (staging.getArrangement() == ein::Arrangement::Swizzle)
    text += " swizzle";
  return staging.getTransposed() ? text + " transposed" : text;
}

std::string Schedule::spell(StringRef key) const {
  std::string text;
  for (ein::StagingAttr staging : shared)
    if (keyOf(staging) == key || (key == "shared" && text.empty()))
      text = spellStaging(staging);
  forEachDirective(*this, [&](StringRef name, const auto &field) {
    if (std::string value = spellValue(field); name == key && !value.empty())
      text = key.str() + " " + value;
  });
  return text;
}
