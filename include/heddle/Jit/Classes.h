//===- Classes.h - Which calls share a variant ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_JIT_CLASSES_H
#define HEDDLE_JIT_CLASSES_H

#include "heddle/Runtime/Assumptions.h"

namespace heddle {

/// The class of \p call: what assumeCall finds, less the distinctions that are
/// not worth a compilation. It admits the call. \p isRowLength is what
/// findRowLengths gives.
Assumptions classify(const Signature &signature,
                     const std::vector<bool> &isRowLength, const Call &call);

} // namespace heddle

#endif // HEDDLE_JIT_CLASSES_H
