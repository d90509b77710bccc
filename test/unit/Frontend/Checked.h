//===- Checked.h - Checking source text in a test -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TEST_UNIT_FRONTEND_CHECKED_H
#define HEDDLE_TEST_UNIT_FRONTEND_CHECKED_H

#include "heddle/Frontend/Frontend.h"

#include <gmock/gmock.h>

namespace heddle::test {

/// A program that is expected to be valid, and its first kernel.
class Checked {
public:
  explicit Checked(const std::string &text) {
    Result<ast::Program> result = parseProgram("t.hed", text);
    if (result) {
      program = std::move(*result);
      return;
    }
    ADD_FAILURE() << result.error().message;
    program = std::move(
        *parseProgram("t.hed", "kernel invalid() -> (Y: f32) { Y = 0 }"));
  }

  const ast::Kernel &operator*() const { return program.kernels.front(); }
  const ast::Kernel *operator->() const { return &**this; }
  const ast::Statement &last() const { return (*this)->statements.back(); }
  std::string show(const ast::Expr *expr) const {
    return toString(*expr, **this);
  }

  /// The first line of the error for \p sizes, or nothing if they are accepted.
  std::string refusal(const std::vector<int64_t> &sizes) const {
    if (sizes.size() != (*this)->signature.sizes.size())
      return "the test gave the wrong number of sizes";
    Status status = checkRequirements(program, **this, sizes);
    return status ? ""
                  : status.error().message.substr(
                        0, status.error().message.find('\n'));
  }

  ast::Program program;
};

/// The diagnostics for \p text, or nothing if it is valid.
inline std::string errorsIn(const std::string &text) {
  Result<ast::Program> result = parseProgram("t.hed", text);
  return result ? "" : result.error().message;
}

} // namespace heddle::test

#endif // HEDDLE_TEST_UNIT_FRONTEND_CHECKED_H
