//===- PlanCheck.h - The consistency of a plan ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_PLANCHECK_H
#define HEDDLE_LIB_RUNTIME_PLANCHECK_H

#include "heddle/Runtime/Plan.h"

namespace heddle {

/// Checks every index, enumerator and divisor that the executor trusts.
Status checkPlan(const Plan &plan);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_PLANCHECK_H
