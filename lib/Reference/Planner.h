//===- Planner.h - Estimate work, and find what to reuse ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Work is counted in multiply-adds of a contraction. Estimates affect only
// speed and the size of a check's sample, never a value.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_PLANNER_H
#define HEDDLE_LIB_REFERENCE_PLANNER_H

#include "Execution.h"

namespace heddle::reference {

/// The terms between a scan's saved partial results.
constexpr int64_t scanStride = 16;

/// The work of one lane of \p expr, without its operands.
int64_t workOf(const ast::Expr &expr);
/// Whether the terms are products that are summed without being formed first.
bool isDot(const Reducer &reducer, const ast::Expr &term);
/// The work of adding one term.
inline int64_t workOfTerm(bool isDot) { return isDot ? 1 : 8; }

/// Plans the statement's reductions, estimates its tensor's `work` and `depth`,
/// and repacks the inputs that it reads many times against their layout.
void planStatement(Execution &execution, const ast::Statement &statement);

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_PLANNER_H
