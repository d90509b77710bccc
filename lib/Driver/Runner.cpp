//===- Runner.cpp - Runs a call, from host to host ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Runner.h"

#include "heddle/Reference/Evaluate.h"

#include "llvm/ADT/STLExtras.h"

using namespace heddle;

Result<Outputs> ReferenceRunner::run() {
  Result<Outputs> outputs = cloneOutputs(kernel.signature, arguments);
  if (!outputs)
    return outputs;
  Call call = arguments.call();
  for (const auto &[number, tensor] : *outputs)
    call.arguments[number] = tensor.view();
  if (Status status = evaluateReference(kernel, call); !status)
    return status.error();
  return outputs;
}

Result<std::unique_ptr<DeviceRunner>>
DeviceRunner::create(Device &device, const Plan &plan,
                     const Arguments &arguments) {
  std::unique_ptr<DeviceRunner> runner(
      new DeviceRunner(device, plan, arguments));
  if (Status status = runner->setUp(); !status)
    return status.error();
  return runner;
}

Status DeviceRunner::setUp() {
  Result<Owned<Stream>> created = device.createStream();
  if (!created)
    return created.error();
  ownStream = std::move(*created);

  deviceCall = arguments.call();
  buffers.resize(arguments.tensors.size());
  for (auto [number, parameter, tensor] :
       llvm::enumerate(signature.parameters, arguments.tensors)) {
    if (parameter.role == Parameter::Role::Scalar)
      continue;
    Result<Owned<void>> memory = device.allocate(tensor.bufferBytes());
    if (!memory)
      return makeError("'", parameter.name, "': ", memory.error().message);
    buffers[number] = std::move(*memory);
    deviceCall.arguments[number] = tensor.viewAt(buffers[number].get());
    if (!parameter.isWritten())
      if (Status status = upload(number); !status)
        return status;
  }

  Result<PreparedCall> call = executor.prepare(deviceCall);
  if (!call)
    return call.error();
  prepared = std::move(*call);
  return {};
}

Status DeviceRunner::upload(size_t number) {
  const PlacedTensor &tensor = arguments.tensors[number];
  return device.copyToDevice(buffers[number].get(), tensor.buffer(),
                             tensor.bufferBytes(), stream());
}

Result<Outputs> DeviceRunner::run() {
  return runInstead([&] { return enqueue(); });
}

Result<Outputs> DeviceRunner::runInstead(llvm::function_ref<Status()> work) {
  Result<Outputs> outputs = cloneOutputs(signature, arguments);
  if (!outputs)
    return outputs;
  for (size_t number : llvm::make_first_range(*outputs))
    if (Status status = upload(number); !status)
      return status.error();
  if (Status status = work(); !status)
    return status.error();
  if (Status status = executor.synchronize(stream()); !status)
    return status.error();
  for (const auto &[number, tensor] : *outputs)
    if (Status status =
            device.copyToHost(tensor.buffer(), buffers[number].get(),
                              tensor.bufferBytes(), stream());
        !status)
      return status.error();
  return outputs;
}
