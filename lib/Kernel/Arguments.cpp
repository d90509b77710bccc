//===- Arguments.cpp - What a C caller passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include "Declared.h"

#include <algorithm>

using namespace heddle;

static_assert(HEDDLE_BOOL == static_cast<int>(ElementType::Bool) &&
              HEDDLE_RESULT == static_cast<int>(Parameter::Role::Result));

static std::string nameDevice(int device) {
  return device == HEDDLE_HOST ? "the host" : concat("GPU ", device);
}

/// Checks that the shapes and the names of sizes can be read. There must be
/// \p count tensors, which are each a \p noun.
static Status checkReadable(const Signature &signature, Arguments arguments,
                            size_t count, const char *noun) {
  if (arguments.tensors.size() != count)
    return makeError("kernel '", signature.name, "' takes ", count, " ", noun,
                     count == 1 ? "" : "s", ", but got ",
                     arguments.tensors.size());
  for (size_t p = 0; p < count; ++p) {
    const heddle_tensor &tensor = arguments.tensors[p];
    if (Status status = checkRank(signature.parameters[p], tensor.rank);
        !status)
      return status;
    if (tensor.rank != 0 && !tensor.shape)
      return makeError("'", signature.parameters[p].name, "' has rank ",
                       tensor.rank, ", but its shape is null");
  }
  for (size_t s = 0; s < arguments.sizes.size(); ++s)
    if (!arguments.sizes[s].name)
      return makeError("the name of size ", s, " is null");
  return {};
}

static Status checkTensor(const Parameter &parameter,
                          const heddle_tensor &tensor) {
  if (tensor.type < 0 || tensor.type > HEDDLE_BOOL)
    return makeError("'", parameter.name, "' has the unknown type ",
                     tensor.type, ", but the kernel declares ",
                     nameOf(parameter.type));
  if (tensor.device < HEDDLE_HOST)
    return makeError("'", parameter.name, "' is on device ", tensor.device,
                     ", which is neither a GPU's ordinal nor HEDDLE_HOST");
  if (parameter.role == Parameter::Role::Scalar && tensor.device != HEDDLE_HOST)
    return makeError("'", parameter.name, "' is on ", nameDevice(tensor.device),
                     ", but a scalar must be on the host");
  return checkType(parameter, static_cast<ElementType>(tensor.type));
}

Result<int> heddle::checkArguments(const Signature &signature,
                                   Arguments arguments) {
  if (Status status = checkReadable(signature, arguments,
                                    signature.parameters.size(), "argument");
      !status)
    return status.error();
  const Parameter *first = nullptr;
  int device = HEDDLE_HOST;
  for (size_t p = 0; p < arguments.tensors.size(); ++p) {
    const Parameter &parameter = signature.parameters[p];
    const heddle_tensor &tensor = arguments.tensors[p];
    if (Status status = checkTensor(parameter, tensor); !status)
      return status.error();
    if (parameter.role == Parameter::Role::Scalar)
      continue;
    if (!first) {
      first = &parameter;
      device = tensor.device;
    }
    if (tensor.device != device)
      return makeError("'", parameter.name, "' is on ",
                       nameDevice(tensor.device), ", but '", first->name,
                       "' is on ", nameDevice(device));
  }
  return device;
}

static Result<std::vector<int64_t>> findSizes(const Signature &signature,
                                              Arguments arguments) {
  NamedSizes given;
  for (auto [name, value] : arguments.sizes)
    if (int64_t first = given.emplace(name, value).first->second;
        first != value)
      return makeError("size ", name, " is given as both ", first, " and ",
                       value);
  std::vector<std::optional<std::vector<int64_t>>> shapes(
      signature.parameters.size());
  for (size_t p = 0; p < arguments.tensors.size(); ++p) {
    const heddle_tensor &tensor = arguments.tensors[p];
    shapes[p].emplace(tensor.shape, tensor.shape + tensor.rank);
  }
  return bindSizes(signature, given, shapes);
}

std::vector<int64_t> heddle::denseStrides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t d = shape.size(); d-- > 1;)
    strides[d - 1] = strides[d] * shape[d];
  return strides;
}

Result<Call> heddle::makeCall(const Signature &signature, Arguments arguments) {
  Result<std::vector<int64_t>> sizes = findSizes(signature, arguments);
  if (!sizes)
    return sizes.error();
  Call call = {std::move(*sizes)};
  for (const heddle_tensor &tensor : arguments.tensors) {
    std::vector<int64_t> shape(tensor.shape, tensor.shape + tensor.rank);
    std::vector<int64_t> strides =
        tensor.strides
            ? std::vector(tensor.strides, tensor.strides + tensor.rank)
            : denseStrides(shape);
    call.arguments.push_back({tensor.data,
                              static_cast<ElementType>(tensor.type),
                              std::move(shape), std::move(strides)});
  }
  if (Status status = validateCall(signature, call); !status)
    return status.error();
  return call;
}

Result<std::vector<int64_t>>
heddle::findResultShapes(const Signature &signature, Arguments inputs) {
  std::span parameters(signature.parameters);
  std::span results = parameters.last(std::ranges::count(
      parameters, Parameter::Role::Result, &Parameter::role));
  if (Status status = checkReadable(
          signature, inputs, parameters.size() - results.size(), "input");
      !status)
    return status.error();
  Result<std::vector<int64_t>> sizes = findSizes(signature, inputs);
  if (!sizes)
    return sizes.error();
  std::vector<int64_t> extents;
  for (const Parameter &result : results)
    std::ranges::copy(shapeOf(result, *sizes), std::back_inserter(extents));
  return extents;
}
