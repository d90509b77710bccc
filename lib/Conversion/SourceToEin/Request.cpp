//===- Request.cpp - Imports the user's schedule --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Request.h"

using namespace mlir;

namespace heddle::import {

using ast::Schedule;

namespace {
/// Converts directives, and notes where each was written.
struct DirectiveImporter {
  void note(const Twine &key, ast::Location location) {
    StringAttr name = StringAttr::get(context, key);
    if (!locations.get(name))
      locations.append(name, LocationAttr(exprs.locate(location)));
  }

  template <typename To, typename From>
  std::optional<To> import(StringRef word,
                           const std::optional<ast::Directive<From>> &from) {
    if (!from)
      return std::nullopt;
    note(word, from->location);
    return static_cast<To>(from->value);
  }

  SmallVector<ein::ExtentAttr> import(StringRef word,
                                      ArrayRef<Schedule::Extent> extents) {
    SmallVector<ein::ExtentAttr> list;
    for (const Schedule::Extent &extent : extents) {
      note(word, extent.location);
      note(word + " " + extent.index, extent.location);
      list.push_back(ein::ExtentAttr::get(context, extent.index, extent.value));
    }
    return list;
  }

  SmallVector<ein::StagingAttr> import(ArrayRef<Schedule::Staging> shared) {
    SmallVector<ein::StagingAttr> list;
    for (const Schedule::Staging &staging : shared) {
      note(staging.tensor.empty() ? "shared" : "shared " + staging.tensor,
           staging.location);
      list.push_back(ein::StagingAttr::get(
          context, staging.tensor,
          static_cast<ein::Arrangement>(staging.arrangement), staging.padding,
          staging.transposed));
    }
    return list;
  }

  MLIRContext *context;
  const ExprImporter &exprs;
  NamedAttrList locations;
};
} // namespace

void importSchedule(const Schedule &schedule, const ExprImporter &exprs,
                    ein::KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  DirectiveImporter directives{context, exprs};
  kernel.setRequestAttr(ein::ScheduleAttr::get(
      context, directives.import("tile", schedule.tile),
      directives.import("registers", schedule.registers),
      directives.import("warps", schedule.warps),
      directives.import("split", schedule.split),
      directives.import(schedule.shared),
      directives.import<int64_t>("vector", schedule.vector),
      directives.import<int64_t>("prefetch", schedule.prefetch),
      directives.import<bool>("reorder", schedule.reorder),
      directives.import<ein::Mma>("mma", schedule.mma),
      directives.import<ein::Copy>("copy", schedule.copy),
      directives.import<bool>("persist", schedule.persist),
      directives.import<int64_t>("group", schedule.group),
      directives.import<int64_t>("occupancy", schedule.occupancy),
      directives.import<bool>("heuristic", schedule.heuristic),
      directives.import<int64_t>("cluster", schedule.cluster),
      directives.import<bool>("stream", schedule.stream)));

  for (const Schedule::Placement &placement : schedule.placements) {
    auto place = static_cast<ein::Placement>(placement.place);
    directives.note(stringifyPlacement(place) + " " + placement.tensor,
                    placement.location);
    for (auto tensor : kernel.getOps<ein::TensorOp>())
      if (tensor.getName() == placement.tensor)
        tensor.setPlacement(place);
  }
  kernel.setDirectivesAttr(directives.locations.getDictionary(context));
}

} // namespace heddle::import
