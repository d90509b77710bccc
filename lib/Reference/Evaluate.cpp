//===- Evaluate.cpp - The reference evaluator -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Reference/Evaluate.h"

#include "Execution.h"
#include "heddle/Tensors/Traversal.h"

using namespace heddle;
using namespace heddle::reference;

static void computeInto(Execution &execution, unsigned tensor,
                        const TensorView &result) {
  int64_t stride = innerByteStride(result);
  execution.forEachBlock(tensor, [&](std::span<const int64_t> position,
                                     int count, const Batch &values) {
    char *element = addressOf(result, position);
    for (int lane = 0; lane < count; ++lane, element += stride) {
      Number number = values.at(lane).value;
      if (isFloat(result.type))
        convertElement(result.type, element, number.real);
      else
        storeElement(result.type, element, number.integer);
    }
  });
}

Status heddle::evaluateReference(const ast::Kernel &kernel, const Call &call) {
  Execution execution(kernel, call, /*tracksErrors=*/false);
  if (Status prepared = execution.prepare(); !prepared)
    return prepared;

  // Nothing is written until all is computed, since an output may be the buffer
  // of an input, and a later statement may fail.
  std::map<unsigned, HostTensor> outputs;
  for (const ast::Statement &statement : kernel.statements) {
    if (statement.kind == ast::Statement::Kind::Let)
      continue;
    const TensorView &argument = call.arguments[statement.tensor];
    Result<HostTensor> output =
        HostTensor::allocate(argument.type, argument.shape);
    if (!output)
      return output.error();
    computeInto(execution, statement.tensor, output->view());
    if (execution.hasFailed())
      return execution.status();
    outputs.emplace(statement.tensor, std::move(*output));
  }
  for (const auto &[tensor, output] : outputs)
    copyElements(output.view(), call.arguments[tensor]);
  return {};
}
