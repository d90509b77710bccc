//===- Library.h - Kernels compiled ahead of time -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_AOT_LIBRARY_H
#define HEDDLE_AOT_LIBRARY_H

#include "heddle/Compiler/Compiler.h"

namespace heddle {

struct LibraryRequest {
  SourceText source;
  /// Empty for every kernel.
  std::string kernel;
  /// Empty for code that every supported GPU runs.
  std::string architecture;
  /// Compiled into each kernel that has them.
  NamedSizes sizes;
  llvm::raw_ostream *remarks = nullptr;
};

/// A plan for each kernel. Its variants come fastest first, and the last admit
/// every valid call.
Result<std::vector<Plan>> compileLibrary(const LibraryRequest &request);

struct LibraryPaths {
  /// \p output is `DIR/NAME` or `DIR/NAME.o`.
  static Result<LibraryPaths> parse(llvm::StringRef output);

  std::string name, header, object;
};

/// Writes a C header and an object file that holds the plans, or neither.
Status writeLibrary(const LibraryPaths &paths, std::span<const Plan> plans);

} // namespace heddle

#endif // HEDDLE_AOT_LIBRARY_H
