//===- Emulator.cpp - The emulator as a device ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "TensorMap.h"

#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <thread>

#include <unistd.h>

using namespace heddle;
using namespace heddle::emu;
using Instant = std::chrono::steady_clock::time_point;

namespace {
class EmulatedDevice final : public Emulator {
public:
  explicit EmulatedDevice(const EmulatorOptions &options) : options(options) {
    description = {"Heddle's PTX emulator", 9, 0, options.processors};
    // Each byte takes a second, which says whether it has been written.
    description.memoryBytes =
        int64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
    description.sharedBytes = 227 * 1024;
    description.maxBlocks = INT32_MAX;
    description.driver = "no driver";
  }

  const DeviceInfo &info() const override { return description; }

  EmulatorCounters counters() const override {
    std::lock_guard lock(mutex);
    return total;
  }

  Result<Owned<void>> allocate(int64_t bytes) override {
    std::lock_guard lock(mutex);
    if (bytes == 0)
      return Owned<void>();
    std::optional<uint64_t> address = bytes <= description.memoryBytes
                                          ? memory.allocate(bytes)
                                          : std::nullopt;
    if (!address)
      return makeError("the emulator is out of memory, asked for ", bytes,
                       " bytes; use smaller sizes");
    return Owned<void>(reinterpret_cast<void *>(*address), [this](void *owned) {
      std::lock_guard lock(mutex);
      memory.release(reinterpret_cast<uint64_t>(owned));
    });
  }

  Status fill(void *address, uint8_t byte, int64_t bytes, Stream *) override {
    return transfer(address, bytes, Direction::Write,
                    [&](uint8_t *data) { std::memset(data, byte, bytes); });
  }
  Status copyToDevice(void *device, const void *host, int64_t bytes,
                      Stream *) override {
    return transfer(device, bytes, Direction::Write,
                    [&](uint8_t *data) { std::memcpy(data, host, bytes); });
  }
  Status copyToHost(void *host, const void *device, int64_t bytes,
                    Stream *) override {
    return transfer(device, bytes, Direction::Read,
                    [&](uint8_t *data) { std::memcpy(host, data, bytes); });
  }

  Result<std::unique_ptr<Module>> load(const Variant &variant) override;

  Result<LaunchValue> encode(const TensorMapSource &source) override {
    Result<TensorDescriptor> map = TensorDescriptor::encode(source);
    if (!map)
      return map.error();
    LaunchValue value;
    value.size = value.bytes.size();
    std::memcpy(value.bytes.data(), &*map, sizeof *map);
    return value;
  }

  // All work is complete on return, so streams need no state.
  Result<Owned<Stream>> createStream() override { return Owned<Stream>(); }
  Status synchronize(Stream *) override { return {}; }

  Result<Owned<Event>> createEvent() override {
    return Owned<Event>(reinterpret_cast<Event *>(new Instant()),
                        [](Event *event) { delete &timeOf(event); });
  }
  Status record(Event *event, Stream *) override {
    timeOf(event) = std::chrono::steady_clock::now();
    return {};
  }
  Result<double> secondsBetween(Event *start, Event *end) override {
    return std::chrono::duration<double>(timeOf(end) - timeOf(start)).count();
  }

  /// Runs every cluster, and reports the first in order that fails.
  Status run(const LaunchContext &launch);

  const EmulatorOptions options;
  GlobalMemory memory;

private:
  static Instant &timeOf(Event *event) {
    return *reinterpret_cast<Instant *>(event);
  }

  template <typename Move>
  Status transfer(const void *pointer, int64_t bytes, Direction direction,
                  Move move) {
    std::lock_guard lock(mutex);
    if (bytes == 0)
      return {};
    auto address = reinterpret_cast<uint64_t>(pointer);
    int64_t offset = splitAddress(address).second;
    Allocation *allocation = memory.find(address);
    Result<uint8_t *> data = locate(allocation, offset, bytes);
    if (!data)
      return makeError("out-of-bounds transfer of ", bytes, " bytes, ",
                       data.error().message);
    move(*data);
    if (direction == Direction::Write)
      std::memset(allocation->written.get() + offset, 1, bytes);
    return {};
  }

  DeviceInfo description;
  mutable std::mutex mutex;
  EmulatorCounters total;
};

class EmulatedModule final : public Module {
public:
  EmulatedModule(EmulatedDevice &device, PtxModule parsed,
                 std::vector<Launch> launches)
      : device(device), ptx(std::move(parsed)), launches(std::move(launches)) {}

  Status prepare();
  Status launch(size_t number, int64_t blocks,
                std::span<const LaunchValue> arguments, Stream *) override;

private:
  EmulatedDevice &device;
  PtxModule ptx;
  std::vector<Launch> launches;
  /// One for each launch.
  std::vector<Kernel> kernels;
  std::unique_ptr<Allocation> data;
};
} // namespace

static void initialize(Allocation &allocation, uint64_t offset,
                       const void *bytes, size_t count) {
  std::copy_n(static_cast<const uint8_t *>(bytes), count,
              allocation.data.get() + offset);
  std::fill_n(allocation.written.get() + offset, count, 1);
}

static Status checkLaunch(const Launch &launch, const Entry &entry,
                          const DeviceInfo &device) {
  unsigned most = entry.maxThreads ? entry.maxThreads : 1024;
  if (launch.threads < 1 || launch.threads > most ||
      (entry.requiredThreads && launch.threads != entry.requiredThreads))
    return makeError(entry.name, " cannot run with ", launch.threads,
                     " threads");
  if (launch.clusterSize < 1 || launch.clusterSize > 16 ||
      (entry.clusterSize && launch.clusterSize != entry.clusterSize))
    return makeError(entry.name, " cannot run in clusters of ",
                     launch.clusterSize);
  if (int64_t bytes =
          entry.dynamicSharedAddress - firstSharedAddress + launch.sharedBytes;
      bytes > device.sharedBytes)
    return makeError(entry.name, " needs ", bytes,
                     " bytes of shared memory, but the emulator has ",
                     device.sharedBytes);
  return {};
}

Status EmulatedModule::prepare() {
  data = Allocation::create(ptx.data.size());
  initialize(*data, 0, ptx.data.data(), ptx.data.size());
  for (const Launch &launch : launches) {
    auto entry = std::ranges::find(ptx.entries, launch.entry, &Entry::name);
    if (entry == ptx.entries.end())
      return makeError("the PTX has no entry ", launch.entry);
    if (Status status = checkLaunch(launch, *entry, device.info()); !status)
      return status;
    Result<Kernel> kernel = decode(*entry);
    if (!kernel)
      return kernel.error();
    kernels.push_back(std::move(*kernel));
  }
  return {};
}

Status EmulatedModule::launch(size_t number, int64_t blocks,
                              std::span<const LaunchValue> arguments,
                              Stream *) {
  const Launch &launch = launches[number];
  const std::vector<Variable> &declared = kernels[number].entry->parameters;
  if (!std::ranges::equal(declared, arguments, {}, &Variable::bytes,
                          &LaunchValue::size))
    return makeError("the arguments of ", launch.entry,
                     " do not match its parameters");
  if (blocks % launch.clusterSize)
    return makeError(blocks, " blocks do not make clusters of ",
                     launch.clusterSize);
  std::unique_ptr<Allocation> parameters = Allocation::create(
      declared.empty() ? 0 : declared.back().address + declared.back().bytes);
  for (size_t place = 0; place < declared.size(); ++place)
    initialize(*parameters, declared[place].address,
               arguments[place].bytes.data(), arguments[place].size);
  return device.run({kernels[number], device.memory, data.get(),
                     parameters.get(), blocks, launch.threads,
                     launch.clusterSize, launch.sharedBytes, device.options});
}

Result<std::unique_ptr<Module>> EmulatedDevice::load(const Variant &variant) {
  Result<PtxModule> parsed = parsePtx(variant.ptx);
  if (!parsed)
    return parsed.error();
  auto module = std::make_unique<EmulatedModule>(*this, std::move(*parsed),
                                                 variant.launches);
  if (Status status = module->prepare(); !status)
    return status.error();
  return std::unique_ptr<Module>(std::move(module));
}

Status EmulatedDevice::run(const LaunchContext &launch) {
  std::lock_guard lock(mutex);
  std::mutex resultsMutex;
  std::atomic<int64_t> next = 0, end = launch.blocks / launch.clusterSize;
  Status result;
  auto work = [&] {
    for (int64_t cluster = next++; cluster < end; cluster = next++) {
      Machine machine(launch, cluster);
      Status status = machine.run();
      std::lock_guard resultsLock(resultsMutex);
      machine.addCountersTo(total);
      if (!status && cluster < end) {
        end = cluster;
        result = status;
      }
    }
  };
  {
    int64_t threads = std::min<int64_t>(
        options.hostThreads ? options.hostThreads
                            : std::thread::hardware_concurrency(),
        end);
    std::vector<std::jthread> others;
    while (int64_t(others.size()) + 1 < threads)
      others.emplace_back(work);
    work();
  }
  return result;
}

std::unique_ptr<Emulator>
heddle::createEmulator(const EmulatorOptions &options) {
  return std::make_unique<EmulatedDevice>(options);
}
