//===- Jit.h - Variants compiled as calls need them -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_JIT_JIT_H
#define HEDDLE_JIT_JIT_H

#include "heddle/Frontend/AST.h"
#include "heddle/Jit/DiskCache.h"
#include "heddle/Jit/TuningRecords.h"
#include "heddle/Runtime/Kernel.h"

namespace heddle {

/// Gives one variant of \p kernel for each class of call (see Classes.h), from
/// \p cache or else from the compiler, with the schedule in \p records if there
/// is one. It refers to neither \p program nor
/// \p kernel afterwards.
std::unique_ptr<VariantSource> createJit(const ast::Program &program,
                                         const ast::Kernel &kernel,
                                         DiskCache cache,
                                         TuningRecords records = {});

} // namespace heddle

#endif // HEDDLE_JIT_JIT_H
