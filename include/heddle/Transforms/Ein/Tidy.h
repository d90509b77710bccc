//===- Tidy.h - Restores ein's conventions --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_EIN_TIDY_H
#define HEDDLE_TRANSFORMS_EIN_TIDY_H

#include "Ein/Ein.h"

namespace heddle::ein {

/// Erases dead code, gathers the constants at the top of \p kernel, and makes
/// equal expressions one value. Unlike canonicalisation, it rewrites nothing.
void tidy(KernelOp kernel);

} // namespace heddle::ein

#endif // HEDDLE_TRANSFORMS_EIN_TIDY_H
