//===- Scope.h - The names of one kernel ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_SCOPE_H
#define HEDDLE_LIB_FRONTEND_SCOPE_H

#include "Diagnostics.h"
#include "heddle/Frontend/AST.h"

#include "llvm/ADT/StringMap.h"

namespace heddle::frontend {

struct Symbol {
  enum class Kind : uint8_t {
    Size,
    Index,
    Tensor,
    /// A result whose statement is still to come.
    Pending,
    /// Its declaration had an error, so its uses fail quietly.
    Broken,
  };

  Kind kind = Kind::Broken;
  unsigned number = 0;
  Location location;
};

/// Tensors, scalars, sizes and indices share one name space.
class Scope {
public:
  Scope(const ast::Kernel &kernel, Diagnostics &diagnostics)
      : kernel(kernel), diagnostics(diagnostics) {}

  /// Refuses a name that is taken.
  bool declare(StringRef name, Symbol symbol);
  void remove(StringRef name) { symbols.erase(name); }
  Symbol *find(StringRef name);

  /// "a size", "an input" and so on.
  StringRef describe(const Symbol &symbol) const;
  /// "; did you mean ...?", or nothing.
  std::string suggestFor(StringRef name) const;

  /// Where each `let` of the kernel is, to explain a use that comes too early.
  llvm::StringMap<Location> lets;

private:
  const ast::Kernel &kernel;
  Diagnostics &diagnostics;
  llvm::StringMap<Symbol> symbols;
};

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_SCOPE_H
