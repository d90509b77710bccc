//===- Fold.h - Arithmetic on literals, in 64 bits ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_FRONTEND_FOLD_H
#define HEDDLE_FRONTEND_FOLD_H

#include "heddle/Frontend/AST.h"

namespace heddle::frontend {

/// A unary operation ignores \p b. Comparisons give 0 or 1.
int64_t foldIntegers(ast::Op op, int64_t a, int64_t b);
double foldReals(ast::Op op, double a, double b);

} // namespace heddle::frontend

#endif // HEDDLE_FRONTEND_FOLD_H
