//===- Ranges.h - Index ranges, and accesses that stay in bounds ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_RANGES_H
#define HEDDLE_LIB_FRONTEND_RANGES_H

#include "Diagnostics.h"
#include "heddle/Frontend/AST.h"

#include "llvm/ADT/DenseSet.h"

namespace heddle::frontend {

/// A statement whose indices may still lack bounds.
struct OpenStatement {
  /// The statement's indices are Kernel::indices from this one on.
  unsigned firstIndex = 0;
  /// Those that enclose the whole statement.
  SmallVector<unsigned> indices;
  /// The element that is written, as a `Read`; null for a `let`.
  const ast::Expr *target = nullptr;
  /// Whether the indices run over the target's shape.
  bool definesTarget = false;
  const ast::Expr *value = nullptr;
  SmallVector<const ast::Expr *> discarded;
};

/// Subscripts, each a `Read` and a dimension, that are bare indices which run
/// over exactly that dimension.
using MatchedSubscripts =
    llvm::DenseSet<std::pair<const ast::Expr *, unsigned>>;

/// Gives each index without `in` the range of the dimensions that it
/// subscripts, and requires that those agree.
MatchedSubscripts inferRanges(const OpenStatement &statement,
                              ast::Kernel &kernel, Diagnostics &diagnostics);

/// Finds the `Read`s, the target among them, that need no check at run time,
/// and adds the requirements on which that rests.
llvm::DenseSet<const ast::Expr *> proveBounds(const OpenStatement &statement,
                                              const MatchedSubscripts &matched,
                                              ast::Kernel &kernel,
                                              Diagnostics &diagnostics);

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_RANGES_H
