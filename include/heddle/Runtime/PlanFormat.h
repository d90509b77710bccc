//===- PlanFormat.h - Plans as bytes --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_PLANFORMAT_H
#define HEDDLE_RUNTIME_PLANFORMAT_H

#include "heddle/Runtime/Plan.h"

namespace heddle {

/// Versioned and checksummed. Compiled libraries hold these bytes, so every
/// later release must read every version.
std::string serialize(const Plan &plan);

/// Refuses bytes that are truncated, damaged, inconsistent or of a later
/// version.
Result<Plan> deserialize(std::string_view bytes);

} // namespace heddle

#endif // HEDDLE_RUNTIME_PLANFORMAT_H
