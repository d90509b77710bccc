//===- Testing.h - Kernels and a device for tests -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TEST_UNIT_RUNTIME_TESTING_H
#define HEDDLE_TEST_UNIT_RUNTIME_TESTING_H

#include "heddle/Runtime/Device.h"

#include <gmock/gmock.h>

#include <cstring>

namespace heddle::testing {

/// The message of a Status or Result, or "ok".
template <typename Outcome>
std::string errorOf(const Outcome &outcome) {
  return outcome ? "ok" : outcome.error().message;
}

inline SizeExpr size(int64_t number) { return SizeExpr::size(number); }
inline SizeExpr constant(int64_t value) { return SizeExpr::constant(value); }

/// `matmul(A: bf16[M, K], B: bf16[K, N]) -> (C: bf16[M, N])`, with sizes M, K,
/// N.
inline Signature matmulSignature() {
  using Role = Parameter::Role;
  return {"matmul",
          {"M", "K", "N"},
          {{"A", Role::Input, ElementType::BF16, {size(0), size(1)}},
           {"B", Role::Input, ElementType::BF16, {size(1), size(2)}},
           {"C", Role::Result, ElementType::BF16, {size(0), size(2)}}}};
}

/// An address that is compared and passed on, but never read.
inline void *address(uintptr_t value) {
  return reinterpret_cast<void *>(value);
}

/// Dense tensors at 1, 2 and 3 times 2^40.
inline Call matmulCall(int64_t m, int64_t k, int64_t n) {
  return {{m, k, n},
          {{address(1ULL << 40), ElementType::BF16, {m, k}, {k, 1}},
           {address(2ULL << 40), ElementType::BF16, {k, n}, {n, 1}},
           {address(3ULL << 40), ElementType::BF16, {m, n}, {n, 1}}}};
}

template <typename T>
T valueAs(const LaunchValue &value) {
  EXPECT_EQ(value.size, sizeof(T));
  T result;
  std::memcpy(static_cast<void *>(&result), value.bytes.data(), sizeof(T));
  return result;
}

/// Its memory is the host's, its kernels are a callback, and its clock moves
/// only when a test moves it.
class FakeDevice final : public Device {
public:
  struct Launched {
    std::string entry;
    int64_t blocks;
    std::vector<LaunchValue> arguments;
  };

  DeviceInfo facts = {"Fake", 9,      0,         132,   1 << 20,
                      1024,   232448, INT32_MAX, "none"};
  std::function<void(const Launched &)> onLaunch = [](const Launched &) {};
  std::vector<Launched> launches;
  std::vector<TensorMapSource> tensorMaps;
  /// The sizes of those that are live.
  std::map<void *, int64_t> allocations;
  int loads = 0;
  int fills = 0;
  double seconds = 0;

  const DeviceInfo &info() const override { return facts; }

  Result<Owned<void>> allocate(int64_t bytes) override {
    if (bytes > facts.memoryBytes)
      return Error{"out of memory"};
    constexpr auto alignment = std::align_val_t(256);
    void *memory = operator new(bytes, alignment);
    std::memset(memory, 0xEE, bytes);
    allocations[memory] = bytes;
    return Owned<void>(memory, [this](void *memory) {
      allocations.erase(memory);
      operator delete(memory, alignment);
    });
  }
  Status fill(void *address, uint8_t byte, int64_t bytes, Stream *) override {
    std::memset(address, byte, bytes);
    ++fills;
    seconds += 1;
    return {};
  }
  Status copyToDevice(void *device, const void *host, int64_t bytes,
                      Stream *) override {
    std::memcpy(device, host, bytes);
    return {};
  }
  Status copyToHost(void *host, const void *device, int64_t bytes,
                    Stream *) override {
    std::memcpy(host, device, bytes);
    return {};
  }

  Result<std::unique_ptr<Module>> load(const Variant &variant) override {
    ++loads;
    return std::unique_ptr<Module>(
        std::make_unique<FakeModule>(*this, variant));
  }
  Result<LaunchValue> encode(const TensorMapSource &source) override {
    tensorMaps.push_back(source);
    return LaunchValue{{}, 128};
  }

  Result<Owned<Stream>> createStream() override { return Owned<Stream>(); }
  Status synchronize(Stream *) override { return {}; }

  Result<Owned<Event>> createEvent() override {
    return Owned<Event>(reinterpret_cast<Event *>(new double),
                        [](Event *event) { delete &timeOf(event); });
  }
  Status record(Event *event, Stream *) override {
    timeOf(event) = seconds;
    return {};
  }
  Result<double> secondsBetween(Event *start, Event *end) override {
    return timeOf(end) - timeOf(start);
  }

private:
  struct FakeModule final : Module {
    FakeModule(FakeDevice &device, Variant variant)
        : device(device), variant(std::move(variant)) {}

    Status launch(size_t number, int64_t blocks,
                  std::span<const LaunchValue> arguments, Stream *) override {
      device.launches.push_back({variant.launches[number].entry,
                                 blocks,
                                 {arguments.begin(), arguments.end()}});
      device.onLaunch(device.launches.back());
      return {};
    }

    FakeDevice &device;
    Variant variant;
  };

  static double &timeOf(Event *event) {
    return *reinterpret_cast<double *>(event);
  }
};

} // namespace heddle::testing

#endif // HEDDLE_TEST_UNIT_RUNTIME_TESTING_H
