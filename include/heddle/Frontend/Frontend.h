//===- Frontend.h - From text to checked kernels --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_FRONTEND_FRONTEND_H
#define HEDDLE_FRONTEND_FRONTEND_H

#include "heddle/Frontend/AST.h"
#include "heddle/Runtime/Error.h"

namespace heddle {

/// Parses and checks a whole file. The error holds one or more diagnostics,
/// each `file:line:col: error: ...` with the line and a caret. Like every
/// message here, it does not end in a line break.
Result<ast::Program> parseProgram(std::string_view fileName,
                                  std::string_view text);

/// The same, with the block \p schedule in place of all those of its kernel.
Result<ast::Program> parseWithSchedule(std::string_view fileName,
                                       std::string_view text,
                                       std::string_view schedule);

/// The kernel called \p name, or the only one if \p name is empty. The error
/// lists the kernels that there are, and has no location or `error:` prefix.
Result<const ast::Kernel *> findKernel(const ast::Program &program,
                                       std::string_view name);

/// `file:line:col: error: message`, with the line and a caret.
std::string renderError(const ast::Program &program, ast::Location location,
                        std::string_view message);

/// Refuses \p sizes, in the order of Signature::sizes, if they fail one of the
/// kernel's requirements, with a diagnostic at the code that needs it.
Status checkRequirements(const ast::Program &program, const ast::Kernel &kernel,
                         std::span<const int64_t> sizes);

} // namespace heddle

#endif // HEDDLE_FRONTEND_FRONTEND_H
