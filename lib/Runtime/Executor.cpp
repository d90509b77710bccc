//===- Executor.cpp - Runs a plan on a device -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Executor.h"

#include "Binding.h"

using namespace heddle;

Status PreparedCall::enqueue(Stream *stream) const {
  for (const ReadyLaunch &launch : launches)
    if (Status status = module->launch(launch.number, launch.blocks,
                                       launch.arguments, stream);
        !status)
      return status;
  return {};
}

/// Allocates \p memory and zeroes it, if a launch has an argument of \p kind.
static Status provideZeros(Device &device, const Variant &variant,
                           LaunchArgument::Kind kind, Owned<void> &memory) {
  if (!takes(variant, kind))
    return {};
  constexpr std::array<std::byte, rowAlignment> zeros = {};
  Result<Owned<void>> allocation = device.allocate(zeros.size());
  if (!allocation)
    return allocation.error();
  memory = std::move(*allocation);
  return device.copyToDevice(memory.get(), zeros.data(), zeros.size(), nullptr);
}

Executor::Executor(Device &device, Plan plan)
    : device(device), plan(std::move(plan)),
      loaded(this->plan.variants.size()) {}

Result<size_t> Executor::chooseVariant(const Call &call) const {
  // The last variant is the most general, so its objection is the one to give.
  std::string objection = "there is none";
  for (size_t number = 0; number < plan.variants.size(); ++number) {
    Status status = admits(plan.variants[number].guard, plan.signature, call);
    if (status)
      return number;
    objection = status.error().message;
  }
  return makeError("no compiled variant of '", plan.signature.name,
                   "' serves this call: ", objection);
}

Status Executor::load(size_t number) {
  std::scoped_lock lock(mutex);
  if (loaded[number].module)
    return {};
  const Variant &variant = plan.variants[number];
  if (Status status = checkFit(variant, device.info()); !status)
    return status;
  Result<std::unique_ptr<Module>> module = device.load(variant);
  if (!module)
    return module.error();
  LoadedVariant result = {std::move(*module)};
  Status status = provideZeros(device, variant, LaunchArgument::Kind::FaultFlag,
                               result.faultFlag);
  if (status)
    status = provideZeros(device, variant, LaunchArgument::Kind::TensorMap,
                          result.zeros);
  if (status)
    loaded[number] = std::move(result);
  return status;
}

Result<PreparedCall> Executor::prepare(const Call &call) {
  if (Status status = validateCall(plan.signature, call); !status)
    return status.error();
  Result<size_t> number = chooseVariant(call);
  if (!number)
    return number.error();
  if (Status status = load(*number); !status)
    return status.error();

  const Variant &variant = plan.variants[*number];
  const LoadedVariant &code = loaded[*number];
  Binding binding(device, variant, call, code.faultFlag.get(),
                  code.zeros.get());
  PreparedCall prepared;
  prepared.module = code.module.get();
  for (const Workspace &workspace : variant.workspaces) {
    Result<int64_t> bytes = binding.addWorkspace(workspace);
    if (!bytes)
      return bytes.error();
    Result<Owned<void>> memory = device.allocate(*bytes);
    if (!memory)
      return makeError("workspace '", workspace.name,
                       "': ", memory.error().message);
    binding.placeWorkspace(memory->get());
    prepared.workspaces.push_back(std::move(*memory));
  }
  for (size_t l = 0; l < variant.launches.size(); ++l) {
    const Launch &launch = variant.launches[l];
    Result<int64_t> blocks = binding.countBlocks(launch);
    if (!blocks)
      return blocks.error();
    if (*blocks == 0)
      continue;
    prepared.launches.push_back({l, *blocks});
    for (const LaunchArgument &argument : launch.arguments) {
      Result<LaunchValue> value = binding.bind(launch, argument);
      if (!value)
        return value.error();
      prepared.launches.back().arguments.push_back(*value);
    }
  }
  return prepared;
}

Status Executor::run(const Call &call, Stream *stream) {
  Result<PreparedCall> prepared = prepare(call);
  return prepared ? prepared->enqueue(stream) : prepared.error();
}

Status Executor::raiseFault(size_t number, Stream *stream) {
  void *flag = loaded[number].faultFlag.get();
  if (!flag)
    return {};
  uint32_t fault = 0;
  if (Status status = device.copyToHost(&fault, flag, sizeof(fault), stream);
      !status || fault == 0)
    return status;
  const uint32_t cleared = 0;
  if (Status status =
          device.copyToDevice(flag, &cleared, sizeof(cleared), stream);
      !status)
    return status;
  return explainFault(plan.signature.name,
                      nameBuffers(plan.signature, plan.variants[number]),
                      fault);
}

Status Executor::synchronize(Stream *stream) {
  if (Status status = device.synchronize(stream); !status)
    return status;
  std::scoped_lock lock(mutex);
  for (size_t number = 0; number < loaded.size(); ++number)
    if (Status status = raiseFault(number, stream); !status)
      return status;
  return {};
}
