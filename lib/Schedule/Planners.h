//===- Planners.h - Completing one stage's schedule -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_SCHEDULE_PLANNERS_H
#define HEDDLE_LIB_SCHEDULE_PLANNERS_H

#include "Schedule.h"
#include "heddle/Schedule/Architecture.h"

#include <variant>

namespace heddle {

/// A complete schedule that honours the request, or why there is none.
using Planned = std::variant<Schedule, Refusal>;

/// Nothing, if the stage has no contraction.
std::optional<Planned> planContraction(ein::StageOp stage,
                                       const Schedule &request,
                                       const Architecture &architecture);

struct Ranked {
  Schedule schedule;
  double cycles;
};

/// Schedules that differ in their tiles or occupancy, the best estimate first.
llvm::SmallVector<Ranked, 0> rankContraction(ein::StageOp stage,
                                             const Schedule &request,
                                             const Architecture &architecture);

/// For any other stage.
Planned planSweeps(ein::StageOp stage, const Schedule &request,
                   const Architecture &architecture);

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_PLANNERS_H
