//===- Device.h - Something that runs PTX ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_H

#include "heddle/Runtime/Plan.h"

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

namespace heddle {

struct DeviceInfo {
  std::string name;
  /// The compute capability.
  int major = 0;
  int minor = 0;
  int64_t processors = 0;
  int64_t memoryBytes = 0;
  int64_t l2CacheBytes = 0;
  /// The most that one block can have.
  int64_t sharedBytes = 0;
  int64_t maxBlocks = 0;
  /// Such as "CUDA 13.0".
  std::string driver;

  /// Such as "sm_90".
  std::string architecture() const { return concat("sm_", major, minor); }
};

/// Handles whose meaning is the device's own. On CUDA they are the driver's
/// CUstream and CUevent. A null stream is the default one.
struct Stream;
struct Event;

/// Something of a device's, which must be released before the device is.
template <typename T>
using Owned = std::unique_ptr<T, std::function<void(T *)>>;

/// The bytes of one parameter of an entry function. A tensor map is the
/// largest, and the most aligned.
struct LaunchValue {
  alignas(128) std::array<std::byte, 128> bytes = {};
  size_t size = 0;
};

/// A TensorMap applied to real memory. Its innermost dimension comes first.
struct TensorMapSource {
  void *address = nullptr;
  ElementType type = ElementType::F32;
  /// None is 0.
  std::vector<uint64_t> extents;
  /// Of every dimension but the innermost.
  std::vector<uint64_t> byteStrides;
  std::vector<unsigned> box;
  unsigned swizzleBytes = 0;
};

/// A variant's code, loaded on a device.
class Module {
public:
  virtual ~Module() = default;

  /// Queues Variant::launches[\p number].
  virtual Status launch(size_t number, int64_t blocks,
                        std::span<const LaunchValue> arguments,
                        Stream *stream) = 0;
};

/// Any thread may call any method.
class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo &info() const = 0;

  /// Exactly \p bytes, 256-byte aligned; null for none. Releasing the memory
  /// waits for the work that is queued.
  virtual Result<Owned<void>> allocate(int64_t bytes) = 0;
  /// Queued on \p stream.
  virtual Status fill(void *address, uint8_t byte, int64_t bytes,
                      Stream *stream) = 0;
  /// Copies follow the work on \p stream, and are complete on return.
  virtual Status copyToDevice(void *device, const void *host, int64_t bytes,
                              Stream *stream) = 0;
  virtual Status copyToHost(void *host, const void *device, int64_t bytes,
                            Stream *stream) = 0;

  virtual Result<std::unique_ptr<Module>> load(const Variant &variant) = 0;
  virtual Result<LaunchValue> encode(const TensorMapSource &source) = 0;

  virtual Result<Owned<Stream>> createStream() = 0;
  virtual Status synchronize(Stream *stream) = 0;

  virtual Result<Owned<Event>> createEvent() = 0;
  virtual Status record(Event *event, Stream *stream) = 0;
  /// Both events must have been reached.
  virtual Result<double> secondsBetween(Event *start, Event *end) = 0;
};

} // namespace heddle

#endif // HEDDLE_RUNTIME_DEVICE_H
