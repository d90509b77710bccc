//===- Work.h - What a call must compute and move -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_WORK_H
#define HEDDLE_DRIVER_WORK_H

#include "heddle/Frontend/AST.h"

namespace heddle {

/// The bytes of each tensor once, and of an `inout` twice.
double countBytes(const Signature &signature, std::span<const int64_t> sizes);

/// The operations in the kernel's reductions: two for a term that is itself a
/// product or the like, else one. Empty if there are none, or if a range
/// depends on more than the sizes.
std::optional<double> countOperations(const ast::Kernel &kernel,
                                      std::span<const int64_t> sizes);

} // namespace heddle

#endif // HEDDLE_DRIVER_WORK_H
