//===- Pipeline.h - Every pass, in order ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_COMPILER_PIPELINE_H
#define HEDDLE_COMPILER_PIPELINE_H

#include "heddle/Compiler/Compiler.h"

#include "mlir/Pass/Pass.h"

namespace heddle {

struct PipelineStep {
  /// The level that the pass leaves the IR at.
  Level level;
  std::unique_ptr<mlir::Pass> pass;
};

/// From imported `ein` to LLVM. A pass leaves IR alone that is past it, so the
/// whole pipeline can be run on the output of any part of it.
std::vector<PipelineStep> createPipeline();

void registerDialects(mlir::DialectRegistry &registry);
/// For tools that name passes on their command line.
void registerPasses();

} // namespace heddle

#endif // HEDDLE_COMPILER_PIPELINE_H
