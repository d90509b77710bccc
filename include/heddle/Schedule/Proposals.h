//===- Proposals.h - Schedules for the tuner to try -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_PROPOSALS_H
#define HEDDLE_SCHEDULE_PROPOSALS_H

#include "Ein/Ein.h"

namespace heddle {

/// The bodies of `schedule` blocks for \p kernel, whose stages have no schedule
/// yet, the likeliest first. Each has the kernel's request, and the first has
/// nothing else. The compiler may refuse some.
std::vector<std::string> proposeDirectives(ein::KernelOp kernel);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_PROPOSALS_H
