//===- SourceToEin.h - From the syntax tree to ein ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_CONVERSION_SOURCETOEIN_H
#define HEDDLE_CONVERSION_SOURCETOEIN_H

#include "Ein/Ein.h"
#include "heddle/Frontend/AST.h"
#include "heddle/Runtime/Assumptions.h"

namespace heddle {

/// A module with one `ein.kernel`: the variant of \p kernel that serves the
/// calls in \p assumptions. \p schedule may be null. This cannot fail.
///
/// Later passes rely on these conventions:
/// - A bare subscript is the index's block argument, and equal expressions of
///   sizes are one value, so a range covers a dimension if their values are
///   the same.
/// - Extents, and bounds that depend only on sizes, are the kernel's own ops.
/// - Widening is one `extf`, `extsi` or `extui` on a load or on a cast.
/// - A choice is an `arith.select`, unless a branch reduces or may fault.
mlir::OwningOpRef<mlir::ModuleOp>
importKernel(mlir::MLIRContext &context, llvm::StringRef fileName,
             const ast::Kernel &kernel, const ast::Schedule *schedule,
             llvm::StringRef architecture, const Assumptions &assumptions);

/// What \p kernel assumes about the sizes and tensors of \p signature.
Assumptions assumptionsOf(ein::KernelOp kernel, const Signature &signature);

} // namespace heddle

#endif // HEDDLE_CONVERSION_SOURCETOEIN_H
