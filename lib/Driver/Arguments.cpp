//===- Arguments.cpp - A call's tensors on the host -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Arguments.h"

#include "heddle/Frontend/Frontend.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Npy.h"
#include "heddle/Tensors/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace heddle;
using Role = Parameter::Role;

/// Fills the gaps in a written tensor. Those in an input hold the poison, so
/// that a stray read spoils the result; this differs, so that a stray copy
/// shows.
static constexpr uint8_t gapByte = 0x3C;

Call Arguments::call() const {
  Call call = {sizes};
  for (const PlacedTensor &tensor : tensors)
    call.arguments.push_back(tensor.view());
  return call;
}

Result<size_t>
heddle::findParameter(const Signature &signature, llvm::StringRef name,
                      llvm::StringRef noun,
                      llvm::function_ref<bool(const Parameter &)> qualifies) {
  std::vector<std::string> names;
  for (auto [number, parameter] : llvm::enumerate(signature.parameters)) {
    if (!qualifies(parameter))
      continue;
    if (parameter.name == name)
      return number;
    names.push_back(parameter.name);
  }
  bool isSize = llvm::is_contained(signature.sizes, name);
  return makeError("kernel '", signature.name, "' has no ", noun.str(), " '",
                   name.str(), "'; it has ",
                   names.empty() ? "none" : llvm::join(names, ", "),
                   isSize ? " (give a size with -D)" : "");
}

static Status checkNames(const Signature &signature,
                         const ArgumentOptions &options) {
  auto isInput = [](const Parameter &parameter) {
    return parameter.role != Role::Result;
  };
  auto isTensor = [](const Parameter &parameter) {
    return parameter.role != Role::Scalar;
  };
  for (const std::string &name : llvm::make_first_range(options.values))
    if (Result<size_t> found = findParameter(signature, name, "input", isInput);
        !found)
      return found.error();
  for (const std::string &name : llvm::make_first_range(options.placements))
    if (Result<size_t> found =
            findParameter(signature, name, "tensor", isTensor);
        !found)
      return found.error();
  for (const Parameter &parameter : signature.parameters)
    if (isInput(parameter) && !options.random &&
        !options.values.contains(parameter.name))
      return makeError(
          "input '", parameter.name, "' has no value; give ", parameter.name,
          isTensor(parameter) ? "=FILE.npy" : "=VALUE", ", or --random");
  return {};
}

static Error blame(const Parameter &parameter, const Error &error) {
  return makeError("'", parameter.name, "': ", error.message);
}

using GivenValues = std::vector<std::optional<HostTensor>>;

static Result<GivenValues> readValues(const Signature &signature,
                                      const ArgumentOptions &options) {
  GivenValues values(signature.parameters.size());
  for (auto [parameter, value] :
       llvm::zip_equal(signature.parameters, values)) {
    auto text = options.values.find(parameter.name);
    if (text == options.values.end())
      continue;
    Result<HostTensor> tensor = parameter.role == Role::Scalar
                                    ? parseScalar(text->second, parameter.type)
                                    : readNpy(text->second, parameter.type);
    if (!tensor)
      return blame(parameter, tensor.error());
    value = std::move(*tensor);
  }
  return values;
}

/// As bindSizes, but a failed requirement is shown in the source.
static Result<std::vector<int64_t>> findSizes(const KernelFile &file,
                                              const NamedSizes &given,
                                              const GivenValues &values) {
  std::vector<std::optional<std::vector<int64_t>>> shapes;
  for (const std::optional<HostTensor> &value : values)
    shapes.push_back(value ? std::optional(value->shape()) : std::nullopt);
  Signature unconditional = file.signature();
  unconditional.requirements.clear();
  Result<std::vector<int64_t>> sizes = bindSizes(unconditional, given, shapes);
  if (sizes)
    if (Status status =
            checkRequirements(file.program(), file.kernel(), *sizes);
        !status)
      return status.error();
  return sizes;
}

static Result<PlacedTensor> makeTensor(const Parameter &parameter,
                                       std::span<const int64_t> sizes,
                                       const std::optional<HostTensor> &value,
                                       const ArgumentOptions &options) {
  auto placement = options.placements.find(parameter.name);
  Result<PlacedTensor> tensor = PlacedTensor::allocate(
      parameter.type, shapeOf(parameter, sizes),
      placement == options.placements.end() ? Placement() : placement->second,
      parameter.isWritten() ? gapByte : poisonByte(parameter.type));
  if (!tensor)
    return blame(parameter, tensor.error());
  if (value)
    copyElements(value->view(), tensor->view());
  else if (parameter.role == Role::Result)
    poison(tensor->view());
  else
    fillRandom(tensor->view(),
               llvm::xxh3_64bits(concat(options.seed, " ", parameter.name)));
  return tensor;
}

Result<Arguments> heddle::makeArguments(const KernelFile &file,
                                        const ArgumentOptions &options) {
  const Signature &signature = file.signature();
  if (Status status = checkNames(signature, options); !status)
    return status.error();
  Result<GivenValues> values = readValues(signature, options);
  if (!values)
    return values.error();
  Result<std::vector<int64_t>> sizes = findSizes(file, options.sizes, *values);
  if (!sizes)
    return sizes.error();

  Arguments arguments = {std::move(*sizes)};
  for (auto [parameter, value] :
       llvm::zip_equal(signature.parameters, *values)) {
    Result<PlacedTensor> tensor =
        makeTensor(parameter, arguments.sizes, value, options);
    if (!tensor)
      return tensor.error();
    arguments.tensors.push_back(std::move(*tensor));
    value.reset();
  }
  if (Status status = validateCall(signature, arguments.call()); !status)
    return status.error();
  return arguments;
}

Result<Outputs> heddle::cloneOutputs(const Signature &signature,
                                     const Arguments &arguments) {
  Outputs outputs;
  for (auto [number, parameter] : llvm::enumerate(signature.parameters)) {
    if (!parameter.isWritten())
      continue;
    Result<PlacedTensor> copy = arguments.tensors[number].clone();
    if (!copy)
      return blame(parameter, copy.error());
    outputs.emplace(number, std::move(*copy));
  }
  return outputs;
}
