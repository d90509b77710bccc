//===- Accesses.h - The reads of a statement, in context ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_ACCESSES_H
#define HEDDLE_LIB_FRONTEND_ACCESSES_H

#include "Diagnostics.h"
#include "heddle/Frontend/AST.h"

namespace heddle::frontend {

/// One place where a tensor is subscripted.
struct Access {
  const ast::Expr &read;
  /// The enclosing indices, the outermost first.
  ArrayRef<unsigned> indices;
  /// The conditions of the `where`s in whose branches it stands.
  ArrayRef<const ast::Expr *> conditions;
  /// Whether a `where`, an `and` or an `or` may skip it.
  bool isGuarded;
};

/// Visits every `Read` in \p roots, and in the bounds of \p indices, which
/// enclose the roots.
void forEachAccess(const ast::Kernel &kernel, ArrayRef<unsigned> indices,
                   ArrayRef<const ast::Expr *> roots,
                   llvm::function_ref<void(const Access &)> visit);

/// The index that \p subscript is, if it is nothing more.
inline std::optional<unsigned> bareIndex(const ast::Expr &subscript) {
  if (subscript.kind != ast::Expr::Kind::Index)
    return std::nullopt;
  return subscript.number;
}

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_ACCESSES_H
