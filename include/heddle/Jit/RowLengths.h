//===- RowLengths.h - Sizes that are the lengths of rows ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_JIT_ROWLENGTHS_H
#define HEDDLE_JIT_ROWLENGTHS_H

#include "heddle/Frontend/AST.h"

namespace heddle {

/// For each of Signature::sizes, whether it goes into the range of a reduction
/// that is bound by memory: one in which some read of a parameter, directly or
/// through `let`s, varies with every index that the body varies with.
std::vector<bool> findRowLengths(const ast::Kernel &kernel);

} // namespace heddle

#endif // HEDDLE_JIT_ROWLENGTHS_H
