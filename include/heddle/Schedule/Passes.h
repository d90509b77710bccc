//===- Passes.h - The pass that decides -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_PASSES_H
#define HEDDLE_SCHEDULE_PASSES_H

#include "Ein/Ein.h"

#include "mlir/Pass/Pass.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Schedule/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_SCHEDULE_PASSES_H
