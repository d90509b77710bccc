//===- Passes.h - Passes on the warp dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_WARP_PASSES_H
#define HEDDLE_TRANSFORMS_WARP_PASSES_H

#include "Warp/Warp.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

namespace heddle::warp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Transforms/Warp/Passes.h.inc"

} // namespace heddle::warp

#endif // HEDDLE_TRANSFORMS_WARP_PASSES_H
