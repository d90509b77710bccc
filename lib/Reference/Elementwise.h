//===- Elementwise.h - Operators on batches -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function fills the first `count` lanes of `out`, which is no operand.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_ELEMENTWISE_H
#define HEDDLE_LIB_REFERENCE_ELEMENTWISE_H

#include "Arithmetic.h"

namespace heddle::reference {

/// \p type is the operands'. An operator with one operand takes a \p b of zero.
void applyToBatch(ast::Op op, ElementType type, Accuracy accuracy,
                  const Batch &a, const Batch &b, int count, Batch &out);

void castBatch(ElementType from, ElementType to, const Batch &x, int count,
               Batch &out);

template <typename Function>
void mapBatch(const Batch &x, int count, Batch &out, Function function) {
  if (x.isUniform())
    return out.setUniform(function(x.at(0)));
  out.reset();
  for (int lane = 0; lane < count; ++lane)
    out.set(lane, function(x.at(lane)));
}

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_ELEMENTWISE_H
