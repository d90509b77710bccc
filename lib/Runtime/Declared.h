//===- Declared.h - Arguments against their declarations ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_DECLARED_H
#define HEDDLE_LIB_RUNTIME_DECLARED_H

#include "heddle/Runtime/Call.h"

namespace heddle {

Status checkRank(const Parameter &parameter, int64_t rank);
Status checkType(const Parameter &parameter, ElementType type);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_DECLARED_H
