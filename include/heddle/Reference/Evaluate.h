//===- Evaluate.h - The reference evaluator -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_REFERENCE_EVALUATE_H
#define HEDDLE_REFERENCE_EVALUATE_H

#include "heddle/Runtime/Call.h"

namespace heddle {
namespace ast {
struct Kernel;
} // namespace ast

/// Runs \p kernel on the host, in f64, and writes its results and `inout`s.
/// \p call holds host memory and has passed validateCall. Fails on a subscript
/// outside its tensor, or if memory runs out, and then writes nothing.
Status evaluateReference(const ast::Kernel &kernel, const Call &call);

} // namespace heddle

#endif // HEDDLE_REFERENCE_EVALUATE_H
