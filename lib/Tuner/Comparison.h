//===- Comparison.h - Whether two schedules' results agree ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TUNER_COMPARISON_H
#define HEDDLE_LIB_TUNER_COMPARISON_H

#include "heddle/Runtime/Call.h"

namespace heddle {

/// Compares two host tensors of one layout: integers exactly, and floats as
/// closely as sums in different orders agree. The error names the first element
/// of \p actual that differs or is still poisoned.
Status compareResults(const std::string &name, const TensorView &expected,
                      const TensorView &actual);

} // namespace heddle

#endif // HEDDLE_LIB_TUNER_COMPARISON_H
