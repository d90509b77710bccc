//===- Schedule.h - A schedule that can be edited -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_SCHEDULE_SCHEDULE_H
#define HEDDLE_LIB_SCHEDULE_SCHEDULE_H

#include "Ein/Ein.h"

namespace heddle {

/// The fields of `ein::ScheduleAttr`.
struct Schedule {
  Schedule() = default;
  /// A null \p attr is a schedule that asks for nothing.
  explicit Schedule(ein::ScheduleAttr attr);

  ein::ScheduleAttr toAttr(mlir::MLIRContext *context) const;

  /// The directives that are set, by the keys of a kernel's `directives`.
  llvm::SmallVector<std::string> keys() const;
  Schedule without(llvm::StringRef key) const;
  /// The directive \p key as a user would write it.
  std::string spell(llvm::StringRef key) const;

  bool usesHeuristic() const { return heuristic.value_or(true); }

  using Extents = llvm::SmallVector<ein::ExtentAttr, 3>;
  Extents tile, registers, warps, split;
  llvm::SmallVector<ein::StagingAttr, 2> shared;
  std::optional<int64_t> vector, prefetch;
  std::optional<bool> reorder;
  std::optional<ein::Mma> mma;
  std::optional<ein::Copy> copy;
  std::optional<bool> persist;
  std::optional<int64_t> group, occupancy;
  std::optional<bool> heuristic;
  std::optional<int64_t> cluster;
  std::optional<bool> stream;
};

inline std::optional<int64_t> lookup(const Schedule::Extents &extents,
                                     llvm::StringRef index) {
  return ein::ScheduleAttr::lookup(extents, index);
}

/// The key of the directive that made \p staging.
std::string keyOf(ein::StagingAttr staging);

/// Why a request cannot be honoured.
struct Refusal {
  /// The directives to blame, likeliest first. They need not all be set.
  llvm::SmallVector<std::string> suspects;
  std::string reason;
};

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_SCHEDULE_H
