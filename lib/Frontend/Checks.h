//===- Checks.h - The steps from syntax to a checked kernel ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_CHECKS_H
#define HEDDLE_LIB_FRONTEND_CHECKS_H

#include "Functions.h"

namespace heddle::frontend {

/// The result is complete only if there were no errors.
ast::Kernel checkKernel(const syntax::Kernel &source,
                        const Functions &functions, Diagnostics &diagnostics);

/// Fills in each result's Parameter::mayAlias.
void findAliases(ast::Kernel &kernel);

/// Checks \p schedule's names and consistency, and adds it to \p kernel.
void addSchedule(ast::Kernel &kernel, const ast::Schedule &schedule,
                 Diagnostics &diagnostics);

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_CHECKS_H
