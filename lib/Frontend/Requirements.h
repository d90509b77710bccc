//===- Requirements.h - Conditions checked before launch ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_REQUIREMENTS_H
#define HEDDLE_LIB_FRONTEND_REQUIREMENTS_H

#include "Diagnostics.h"
#include "heddle/Frontend/AST.h"

namespace heddle::frontend {

/// Adds \p requirement to the kernel's signature, unless it is there already or
/// always holds. One that never holds is an error now.
void addRequirement(ast::Kernel &kernel, Diagnostics &diagnostics,
                    Requirement requirement, Location location);

/// The message of \p requirement, with its values for \p sizes, or with their
/// formulas if there are no sizes yet.
std::string explain(const Requirement &requirement, const Signature &signature,
                    std::optional<std::span<const int64_t>> sizes);

/// "dimension 1 of 'A' (K)", counting from 0 as NumPy does.
std::string describeDimension(const ast::Kernel &kernel, unsigned tensor,
                              unsigned dimension);

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_REQUIREMENTS_H
