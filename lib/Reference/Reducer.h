//===- Reducer.h - Fold terms, and bound the error of doing so ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_REDUCER_H
#define HEDDLE_LIB_REFERENCE_REDUCER_H

#include "Arithmetic.h"

namespace heddle::reference {

/// A reduction over some consecutive terms. The default has none.
struct Partial {
  int64_t count = 0;
  /// The sum, product or extreme, without the error of accumulating it.
  Value total = Value::zero();
  /// For `argmax` and `argmin`: where the extreme is.
  Integer position = {};
  /// For a float sum: the sum of the terms' magnitudes, and the largest
  /// magnitude that the running sum was seen to reach.
  double magnitude = 0;
  double peak = 0;
  bool hasOnlyWholeTerms = true;
  /// A device may have taken other terms.
  bool hasUnsureRange = false;
};

struct Reducer {
  ast::Reduction kind = ast::Reduction::Sum;
  /// Of the terms.
  ElementType type = ElementType::F32;
  Accuracy accuracy = Accuracy::Untracked;
  /// Tensor cores add such products with fewer bits than f32 has.
  bool sumsF8Products = false;

  bool isSum() const {
    return kind == ast::Reduction::Sum || kind == ast::Reduction::Mean;
  }

  /// One term, at this value of the index.
  Partial single(Value term, int64_t index = 0) const;
  /// \p count terms, from index \p first on.
  Partial fold(Batch &terms, int64_t first, int count) const;
  /// The sum of the lanes' products.
  Partial dot(Batch &a, Batch &b, int count) const;
  /// Appends the terms of \p later to \p partial.
  void append(Partial &partial, const Partial &later) const;
  /// The result; \p empty is that of no terms.
  Value finish(const Partial &partial, Value empty) const;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_REDUCER_H
