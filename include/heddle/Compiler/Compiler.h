//===- Compiler.h - From source to a plan ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_COMPILER_COMPILER_H
#define HEDDLE_COMPILER_COMPILER_H

#include "heddle/Runtime/Plan.h"

#include "llvm/Support/raw_ostream.h"

namespace heddle {

/// The levels at which compilation can stop, and from which it can go on.
enum class Level : uint8_t { Ein, Tile, Warp, LLVM };

/// A file's name, for diagnostics, and its contents.
struct SourceText {
  std::string name;
  std::string text;
};

/// One kernel to compile: Heddle source, or Heddle's MLIR at any level.
struct CompileRequest {
  SourceText source;
  bool isMlir = false;
  std::string kernel;
  /// Ignored for MLIR, which records its own.
  std::string architecture = "sm_90a";
  /// Ignored for MLIR, which records its own.
  Assumptions assumptions;
  /// Receives remarks on missed fast paths, if set.
  llvm::raw_ostream *remarks = nullptr;
  /// A `schedule` block to use in place of the source's, unless it is empty.
  std::string schedule;
};

/// The architectures that can be compiled for, oldest first.
std::vector<std::string> architectureNames();

/// The architecture whose code a GPU of this compute capability should run.
Result<std::string> architectureForDevice(int major, int minor);

/// The kernel that some MLIR was compiled from, which the IR carries so that
/// it can still be called by name and checked.
struct Origin {
  SourceText source;
  std::string kernel;
};
Result<Origin> originOfMlir(const SourceText &mlir);

// The errors below are whole diagnostics, with a location and a caret.

/// Gives the IR after the passes of \p level, or before the first pass that is
/// called \p stopBefore, if that comes earlier.
Result<std::string> compileToMlir(const CompileRequest &request, Level level,
                                  llvm::StringRef stopBefore = "");
/// Gives a plan with one variant.
Result<Plan> compileToPlan(const CompileRequest &request);
/// Gives `schedule` blocks that are worth timing, the likeliest first. Each has
/// the source's own directives, and the first has no others.
Result<std::vector<std::string>>
proposeSchedules(const CompileRequest &request);

} // namespace heddle

#endif // HEDDLE_COMPILER_COMPILER_H
