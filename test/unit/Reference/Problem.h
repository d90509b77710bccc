//===- Problem.h - A kernel and its arguments, for tests ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TEST_UNIT_REFERENCE_PROBLEM_H
#define HEDDLE_TEST_UNIT_REFERENCE_PROBLEM_H

#include "heddle/Frontend/AST.h"
#include "heddle/Reference/Check.h"
#include "heddle/Tensors/HostTensor.h"

#include <gmock/gmock.h>

namespace heddle::test {

using Numbers = std::vector<double>;

/// Inputs start random, and results poisoned. Values go in row-major order.
class Problem {
public:
  Problem(const std::string &source, const NamedSizes &sizes = {});

  /// Repeats \p values until the tensor is full.
  Problem &set(std::string_view name, const Numbers &values);
  Numbers get(std::string_view name) const;
  TensorView &view(std::string_view name);

  /// Runs the reference, which must succeed and pass its own check.
  Numbers run(std::string_view result);
  /// Runs the reference, and gives its error.
  std::string error();
  /// Checks the present results. \p updated stands for the `inout`, if any.
  CheckReport check(const CheckOptions &options = {},
                    const TensorView *updated = nullptr) const;

private:
  size_t numberOf(std::string_view name) const;
  const ast::Kernel &kernel() const { return program.kernels.front(); }

  ast::Program program;
  std::vector<HostTensor> tensors;
  Call call;
};

/// Matches values within \p tolerance times their largest magnitude.
testing::Matcher<Numbers> near(const Numbers &expected, double tolerance);

/// `function(i, j)` over a matrix.
template <typename Function>
Numbers tabulate(int rows, int columns, Function function) {
  Numbers values;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      values.push_back(function(i, j));
  return values;
}

template <typename Function>
double sumOver(int count, Function term) {
  double sum = 0;
  for (int k = 0; k < count; ++k)
    sum += term(k);
  return sum;
}

} // namespace heddle::test

#endif // HEDDLE_TEST_UNIT_REFERENCE_PROBLEM_H
