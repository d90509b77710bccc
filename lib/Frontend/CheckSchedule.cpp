//===- CheckSchedule.cpp - A schedule against its kernel ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {
namespace {

using ast::Schedule;
using Names = std::vector<std::string>;

void addOnce(Names &names, const std::string &name) {
  if (!llvm::is_contained(names, name))
    names.push_back(name);
}

class ScheduleChecker {
public:
  ScheduleChecker(const ast::Kernel &kernel, const Schedule &schedule,
                  Diagnostics &diagnostics)
      : kernel(kernel), schedule(schedule), diagnostics(diagnostics) {
    for (const ast::Index &index : kernel.indices)
      addOnce(indices, index.name);
    for (const std::unique_ptr<ast::Expr> &expr : kernel.arena)
      for (unsigned index : expr->indices)
        addOnce(reduced, kernel.indices[index].name);
    for (const ast::Tensor &tensor : kernel.tensors) {
      if (!tensor.shape.empty())
        tensors.push_back(tensor.name);
      if (tensor.role == ast::Tensor::Role::Let)
        lets.push_back(tensor.name);
    }
  }

  void run() {
    checkExtents("tile", schedule.tile);
    checkExtents("registers", schedule.registers);
    checkExtents("warps", schedule.warps);
    checkExtents("split", schedule.split);
    for (const Schedule::Extent &split : schedule.split)
      checkName(split.index, split.location, reduced, "a reduction's index",
                "reductions' indices");
    checkShared();
    llvm::StringMap<Location> placed;
    for (const Schedule::Placement &placement : schedule.placements) {
      checkName(placement.tensor, placement.location, lets, "a 'let'",
                "'let's");
      checkOnce(placed, placement.tensor, placement.location,
                quote(placement.tensor) + " already has a 'store' or 'inline'");
    }
  }

private:
  void checkExtents(StringRef directive, ArrayRef<Schedule::Extent> extents) {
    llvm::StringMap<Location> seen;
    for (const Schedule::Extent &extent : extents) {
      checkName(extent.index, extent.location, indices, "an index", "indices");
      checkOnce(seen, extent.index, extent.location,
                quote(directive) + " gives " + quote(extent.index) + " twice");
    }
  }

  void checkShared() {
    llvm::StringMap<Location> seen;
    for (const Schedule::Staging &staging : schedule.shared) {
      if (!staging.tensor.empty())
        checkName(staging.tensor, staging.location, tensors, "a tensor",
                  "tensors");
      checkOnce(seen, staging.tensor, staging.location,
                "'shared' gives " +
                    quote(staging.tensor.empty() ? "none" : staging.tensor) +
                    " twice");
    }
    auto none = seen.find("");
    if (none == seen.end())
      return;
    auto contradict = [&](Location location, const Twine &what) {
      diagnostics.error(location, what + " contradicts 'shared none'");
      diagnostics.note(none->second, "which is here");
    };
    for (const Schedule::Staging &staging : schedule.shared)
      if (!staging.tensor.empty())
        contradict(staging.location, "staging " + quote(staging.tensor));
    if (schedule.copy && schedule.copy->value != Schedule::Copy::Registers)
      contradict(schedule.copy->location, "a copy to shared memory");
  }

  void checkName(StringRef name, Location location, const Names &legal,
                 StringRef singular, StringRef plural) {
    if (!llvm::is_contained(legal, name))
      diagnostics.error(location, quote(name) + " is not " + singular + " in " +
                                      quote(kernel.name) +
                                      suggestOrList(name, legal, plural));
  }

  void checkOnce(llvm::StringMap<Location> &seen, StringRef name,
                 Location location, const Twine &message) {
    if (auto [first, isNew] = seen.try_emplace(name, location); !isNew) {
      diagnostics.error(location, message);
      diagnostics.note(first->second, "the first is here");
    }
  }

  const ast::Kernel &kernel;
  const Schedule &schedule;
  Diagnostics &diagnostics;
  Names indices, reduced, tensors, lets;
};

} // namespace

void addSchedule(ast::Kernel &kernel, const Schedule &schedule,
                 Diagnostics &diagnostics) {
  for (const Schedule &earlier : kernel.schedules) {
    if (earlier.architecture != schedule.architecture)
      continue;
    diagnostics.error(schedule.location,
                      quote(kernel.name) + " already has a schedule" +
                          (schedule.architecture.empty()
                               ? ""
                               : " for " + schedule.architecture));
    diagnostics.note(earlier.location, "the first is here");
    return;
  }
  ScheduleChecker(kernel, schedule, diagnostics).run();
  kernel.schedules.push_back(schedule);
}

} // namespace heddle::frontend
