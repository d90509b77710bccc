//===- Problem.cpp - A kernel and its arguments, for tests ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Problem.h"

#include "heddle/Frontend/Frontend.h"
#include "heddle/Reference/Evaluate.h"
#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/Support/ErrorHandling.h"

using namespace heddle;
using namespace heddle::test;

template <typename T>
static T take(Result<T> result) {
  if (!result)
    llvm::reportFatalUsageError(result.error().message.c_str());
  return std::move(*result);
}

Problem::Problem(const std::string &source, const NamedSizes &sizes)
    : program(take(parseProgram("test.hed", source))) {
  const Signature &signature = kernel().signature;
  std::vector<std::optional<std::vector<int64_t>>> unknownShapes(
      signature.parameters.size());
  call.sizes = take(bindSizes(signature, sizes, unknownShapes));
  for (const Parameter &parameter : signature.parameters) {
    tensors.push_back(take(
        HostTensor::allocate(parameter.type, shapeOf(parameter, call.sizes))));
    call.arguments.push_back(tensors.back().view());
    if (parameter.role == Parameter::Role::Result)
      poison(call.arguments.back());
    else
      fillRandom(call.arguments.back(), tensors.size());
  }
}

size_t Problem::numberOf(std::string_view name) const {
  const std::vector<Parameter> &parameters = kernel().signature.parameters;
  return std::ranges::find(parameters, name, &Parameter::name) -
         parameters.begin();
}

TensorView &Problem::view(std::string_view name) {
  return call.arguments.at(numberOf(name));
}

Problem &Problem::set(std::string_view name, const Numbers &values) {
  const TensorView &tensor = view(name);
  for (int64_t i = 0, n = countElements(tensor.shape); i < n; ++i)
    storeElement(tensor.type, addressOf(tensor, positionOf(tensor.shape, i)),
                 values[i % values.size()]);
  return *this;
}

Numbers Problem::get(std::string_view name) const {
  HostTensor dense =
      take(HostTensor::copyOf(call.arguments.at(numberOf(name))));
  Numbers values(dense.numElements());
  loadElements(dense.type(), dense.data(), 1, dense.numElements(),
               values.data());
  return values;
}

Numbers Problem::run(std::string_view result) {
  Call before = call;
  std::vector<HostTensor> copies;
  for (TensorView &argument : before.arguments)
    argument = copies.emplace_back(take(HostTensor::copyOf(argument))).view();
  EXPECT_EQ(error(), "");
  CheckReport report = take(checkResults(kernel(), before, call.arguments));
  EXPECT_TRUE(report.passed()) << report.summary();
  return get(result);
}

std::string Problem::error() {
  Status status = evaluateReference(kernel(), call);
  return status ? "" : status.error().message;
}

CheckReport Problem::check(const CheckOptions &options,
                           const TensorView *updated) const {
  std::vector<TensorView> outputs = call.arguments;
  for (size_t i = 0; i < outputs.size(); ++i)
    if (kernel().signature.parameters[i].role == Parameter::Role::InOut)
      outputs[i] = *updated;
  return take(checkResults(kernel(), call, outputs, options));
}

testing::Matcher<Numbers> test::near(const Numbers &expected,
                                     double tolerance) {
  double scale = 0;
  for (double value : expected)
    if (std::isfinite(value))
      scale = std::max(scale, std::abs(value));
  return testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance * scale),
                            expected);
}
