//===- Fill.h - Random inputs and poisoned outputs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_FILL_H
#define HEDDLE_TENSORS_FILL_H

#include "heddle/Runtime/Call.h"

namespace heddle {

/// Number \p counter of the random sequence that \p seed names.
uint64_t randomBits(uint64_t seed, uint64_t counter);

/// Fills a host tensor with values that depend only on \p seed and on each
/// element's position. Floats lie in [-1, 1], i8 in [-8, 7], u8 in [0, 15], and
/// i32 and i64, which are often subscripts, in [0, 7]. Give each tensor a seed
/// of its own.
void fillRandom(const TensorView &tensor, uint64_t seed);

/// Every byte of a poisoned element, so that a device's memset can poison too.
/// It makes a NaN that no arithmetic produces in the wider float types, and an
/// invalid bool.
uint8_t poisonByte(ElementType type);

/// Marks every element of a host tensor as not yet written.
void poison(const TensorView &tensor);

bool isPoison(ElementType type, const void *element);

} // namespace heddle

#endif // HEDDLE_TENSORS_FILL_H
