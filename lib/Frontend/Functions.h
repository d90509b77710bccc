//===- Functions.h - The `def`s of a file, and the prelude ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_FUNCTIONS_H
#define HEDDLE_LIB_FRONTEND_FUNCTIONS_H

#include "Syntax.h"

#include "llvm/ADT/StringMap.h"

namespace heddle::frontend {

/// A `def`, with what inlining needs to know about it.
struct Function {
  struct Usage {
    unsigned count = 0;
    /// Whether every call evaluates the parameter, whatever `where` chooses.
    bool always = false;
  };

  const syntax::Def *def = nullptr;
  bool inPrelude = false;
  bool isValid = false;
  /// For each parameter.
  std::vector<Usage> usages;
};

/// Every function that a file can call. A file's own `def` hides a function of
/// the language, but not from the prelude.
class Functions {
public:
  /// Checks the names in each `def`, called or not, and refuses recursion.
  Functions(ArrayRef<syntax::Def> defs, Diagnostics &diagnostics);

  /// Null for a built-in function, and for an unknown one.
  const Function *find(StringRef name, bool fromPrelude) const;
  /// Refuses an unknown function and a wrong number of arguments.
  bool checkCall(const syntax::Node &call, bool fromPrelude) const;

private:
  class Analysis;

  void declare(ArrayRef<syntax::Def> defs, bool inPrelude);
  std::vector<std::string> names() const;

  Diagnostics &diagnostics;
  syntax::File prelude;
  llvm::StringMap<Function> preludeFunctions, fileFunctions;
};

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_FUNCTIONS_H
