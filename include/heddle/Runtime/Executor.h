//===- Executor.h - Runs a plan on a device -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_EXECUTOR_H
#define HEDDLE_RUNTIME_EXECUTOR_H

#include "heddle/Runtime/Device.h"

#include <mutex>

namespace heddle {

/// A call with its workspaces allocated and its arguments encoded, so that
/// queueing it costs only the launches. It must not outlive its executor.
class PreparedCall {
public:
  /// May be repeated, but not on two streams at once.
  Status enqueue(Stream *stream) const;

private:
  friend class Executor;

  struct ReadyLaunch {
    size_t number;
    int64_t blocks;
    std::vector<LaunchValue> arguments;
  };

  Module *module = nullptr;
  std::vector<Owned<void>> workspaces;
  std::vector<ReadyLaunch> launches;
};

/// Loads each variant when a call first needs it. Any thread may call any
/// method.
class Executor {
public:
  Executor(Device &device, Plan plan);

  /// Validates \p call, whose tensors are in the device's memory, and binds it
  /// to the first variant that admits it.
  Result<PreparedCall> prepare(const Call &call);

  /// Prepares and queues \p call. One that needs workspaces is also waited for,
  /// as they are released.
  Status run(const Call &call, Stream *stream);

  /// Waits for \p stream, and then raises any subscript error, once.
  Status synchronize(Stream *stream);

private:
  struct LoadedVariant {
    std::unique_ptr<Module> module;
    /// Null if no launch takes it.
    Owned<void> faultFlag;
    /// What the tensor map of an empty buffer describes instead.
    Owned<void> zeros;
  };

  Result<size_t> chooseVariant(const Call &call) const;
  Status load(size_t number);
  Status raiseFault(size_t number, Stream *stream);

  Device &device;
  const Plan plan;
  std::mutex mutex;
  std::vector<LoadedVariant> loaded;
};

} // namespace heddle

#endif // HEDDLE_RUNTIME_EXECUTOR_H
