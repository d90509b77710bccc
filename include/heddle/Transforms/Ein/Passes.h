//===- Passes.h - Passes on the ein dialect -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_EIN_PASSES_H
#define HEDDLE_TRANSFORMS_EIN_PASSES_H

#include "mlir/Pass/Pass.h"

namespace heddle::ein {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Transforms/Ein/Passes.h.inc"

} // namespace heddle::ein

#endif // HEDDLE_TRANSFORMS_EIN_PASSES_H
