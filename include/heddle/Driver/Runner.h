//===- Runner.h - Runs a call, from host to host --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_RUNNER_H
#define HEDDLE_DRIVER_RUNNER_H

#include "heddle/Driver/Arguments.h"
#include "heddle/Runtime/Executor.h"

namespace heddle {

/// Runs one kernel on fixed arguments, which must outlive the runner.
class Runner {
public:
  virtual ~Runner() = default;

  /// Every run starts from the arguments' own values.
  virtual Result<Outputs> run() = 0;
};

class ReferenceRunner final : public Runner {
public:
  ReferenceRunner(const ast::Kernel &kernel, const Arguments &arguments)
      : kernel(kernel), arguments(arguments) {}

  Result<Outputs> run() override;

private:
  const ast::Kernel &kernel;
  const Arguments &arguments;
};

/// Gives each tensor an allocation of its own, of exactly its buffer's size, so
/// that a memory checker sees every overrun.
class DeviceRunner final : public Runner {
public:
  static Result<std::unique_ptr<DeviceRunner>>
  create(Device &device, const Plan &plan, const Arguments &arguments);

  Result<Outputs> run() override;
  /// As run, but with \p work queued on stream() in place of the kernel.
  Result<Outputs> runInstead(llvm::function_ref<Status()> work);

  /// Queues the kernel on whatever the device's tensors hold.
  Status enqueue() const { return prepared.enqueue(stream()); }
  Stream *stream() const { return ownStream.get(); }
  /// The tensors are the device's.
  const Call &call() const { return deviceCall; }

private:
  DeviceRunner(Device &device, const Plan &plan, const Arguments &arguments)
      : device(device), signature(plan.signature), arguments(arguments),
        executor(device, plan) {}

  Status setUp();
  Status upload(size_t number);

  Device &device;
  Signature signature;
  const Arguments &arguments;
  Owned<Stream> ownStream;
  /// By parameter number.
  std::vector<Owned<void>> buffers;
  Call deviceCall;
  Executor executor;
  PreparedCall prepared;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_RUNNER_H
