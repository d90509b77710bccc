//===- CudaDevice.h - A CUDA context as a Device --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_CUDADEVICE_H
#define HEDDLE_LIB_RUNTIME_CUDADEVICE_H

#include "CudaDriver.h"
#include "heddle/Runtime/Device.h"

#include <mutex>

namespace heddle {

class CudaDevice final : public Device {
public:
  /// Takes over a reference to the primary context of \p retained, if given.
  CudaDevice(const CudaDriver &driver, CUcontext context, DeviceInfo facts,
             std::optional<CUdevice> retained = {})
      : driver(driver), retained(retained), context(context),
        facts(std::move(facts)) {}
  ~CudaDevice() override;

  const DeviceInfo &info() const override { return facts; }
  Result<Owned<void>> allocate(int64_t bytes) override;
  Status fill(void *address, uint8_t byte, int64_t bytes,
              Stream *stream) override;
  Status copyToDevice(void *device, const void *host, int64_t bytes,
                      Stream *stream) override;
  Status copyToHost(void *host, const void *device, int64_t bytes,
                    Stream *stream) override;
  Result<std::unique_ptr<Module>> load(const Variant &variant) override;
  Result<LaunchValue> encode(const TensorMapSource &source) override;
  Result<Owned<Stream>> createStream() override;
  Status synchronize(Stream *stream) override;
  Result<Owned<Event>> createEvent() override;
  Status record(Event *event, Stream *stream) override;
  Result<double> secondsBetween(Event *start, Event *end) override;

  /// Empty if the driver refuses \p ptx; loading the PTX then says why.
  std::string assemble(const std::string &ptx) const;

  /// Calls \p entry with this device's context current.
  template <typename Entry, typename... Arguments>
  CudaOutcome attempt(const Entry &entry, Arguments... arguments) const {
    if (CudaOutcome pushed = driver.ctxPushCurrent(context); !pushed)
      return pushed;
    CudaOutcome outcome = entry(arguments...);
    CUcontext previous = nullptr;
    CudaOutcome popped = driver.ctxPopCurrent(&previous);
    return outcome ? popped : outcome;
  }

  template <typename Entry, typename... Arguments>
  Status call(const Entry &entry, Arguments... arguments) const {
    return driver.check(attempt(entry, arguments...));
  }

  /// Releasing fails only in a context that a fault has ruined, and there every
  /// other call reports that fault.
  template <typename Entry, typename Handle>
  void release(const Entry &entry, Handle handle) const {
    (void)attempt(entry, handle);
  }

  /// Releases what the queued work may still be using.
  template <typename Entry, typename Handle>
  void releaseWhenIdle(const Entry &entry, Handle handle) const {
    (void)attempt(driver.ctxSynchronize);
    release(entry, handle);
  }

  const CudaDriver driver;

private:
  Result<CUmodule> loadCode(const Variant &variant) const;
  /// Calls \p copy with each offset and length, while it has `staging` to
  /// itself.
  Status copyInPieces(int64_t bytes,
                      const std::function<Status(int64_t, int64_t)> &copy);

  std::optional<CUdevice> retained;
  CUcontext context;
  DeviceInfo facts;
  std::mutex stagingMutex;
  /// Pinned host memory, through which all copies go.
  void *staging = nullptr;
};

class CudaModule final : public Module {
public:
  CudaModule(const CudaDevice &device, CUmodule module)
      : device(device), module(module) {}
  ~CudaModule() override {
    device.releaseWhenIdle(device.driver.moduleUnload, module);
  }

  Status addEntry(const Launch &launch);
  Status launch(size_t number, int64_t blocks,
                std::span<const LaunchValue> arguments,
                Stream *stream) override;
  /// The device's context must be current.
  Status launchHere(size_t number, int64_t blocks, void **arguments,
                    CUstream stream) const;

private:
  struct Entry {
    CUfunction function;
    Launch launch;
  };

  const CudaDevice &device;
  CUmodule module;
  std::vector<Entry> entries;
};

/// Also gives the driver's handle for the GPU, in \p device.
Result<DeviceInfo> describeGpu(const CudaDriver &driver, int ordinal,
                               CUdevice &device);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_CUDADEVICE_H
