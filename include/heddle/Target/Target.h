//===- Target.h - From the last MLIR to a plan ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TARGET_TARGET_H
#define HEDDLE_TARGET_TARGET_H

#include "Ein/Ein.h"
#include "heddle/Runtime/Plan.h"

namespace heddle {

/// Adds what `translateToPtx` needs.
void registerTranslations(mlir::DialectRegistry &registry);

/// Optimises and compiles a \p module of only LLVM functions and globals.
mlir::FailureOr<std::string> translateToPtx(mlir::ModuleOp module,
                                            llvm::StringRef architecture);

/// Reads the workspaces and launches of \p variant from the host's code.
mlir::LogicalResult planLaunches(ein::KernelOp kernel,
                                 const Signature &signature, Variant &variant);

} // namespace heddle

#endif // HEDDLE_TARGET_TARGET_H
