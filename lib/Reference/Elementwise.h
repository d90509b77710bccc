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
void applyToBatch(ast::Op op, ElementType type, Accuracy accuracy, Batch &a,
                  Batch &b, int count, Batch &out);

void castBatch(ElementType from, ElementType to, const Batch &x, int count,
               Batch &out);
void castToTf32(bool mayTruncate, const Batch &x, int count, Batch &out);
/// A cast of f32 that a device may do at another scale, as online softmax does.
void castRescaled(FloatFormat format, bool mayTruncate, const Batch &x,
                  int count, Batch &out);

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_ELEMENTWISE_H
