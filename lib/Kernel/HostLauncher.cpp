//===- HostLauncher.cpp - Launches on tensors in host memory --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostLauncher.h"

#include "CudaDevice.h"
#include "heddle/Emulator/Emulator.h"
#include "heddle/Runtime/Cuda.h"

#include <cstdlib>
#include <cstring>
#include <numeric>

using namespace heddle;

namespace {
struct Target {
  std::unique_ptr<Device> device;
  Assembler assembler;
};
} // namespace

// Targets are never destroyed, as kernels may be freed while the process exits.

static Target *emulatorTarget() {
  static auto *target = new Target{createEmulator()};
  return target;
}

static Result<Target *> gpuTarget() {
  static std::mutex mutex;
  static Target *target = nullptr;
  std::scoped_lock lock(mutex);
  if (target)
    return target;
  Result<std::unique_ptr<Device>> device = openCudaDevice();
  if (!device)
    return device.error();
  Assembler assembler = assemblerOf(static_cast<CudaDevice &>(**device));
  return target = new Target{std::move(*device), std::move(assembler)};
}

static Result<Target *> chooseTarget() {
  const char *variable = std::getenv("HEDDLE_DEVICE");
  std::string_view name = variable ? variable : "";
  if (name.empty()) {
    static const bool hasNoGpu = CudaDriver::isAbsent();
    name = hasNoGpu ? "emu" : "cuda";
  }
  if (name == "emu")
    return emulatorTarget();
  if (name == "cuda")
    return gpuTarget();
  return makeError("HEDDLE_DEVICE is '", name, "', but must be cuda or emu");
}

static int64_t denseBytesOf(const TensorView &view) {
  return std::accumulate(view.shape.begin(), view.shape.end(),
                         byteSizeOf(view.type), std::multiplies());
}

/// Calls \p visit with the address and bytes of each contiguous run of \p view,
/// in row-major order.
template <typename Visit>
static void forEachRun(const TensorView &view, Visit visit) {
  int64_t elementBytes = byteSizeOf(view.type), length = 1;
  size_t outer = view.shape.size();
  while (outer > 0 &&
         (!view.usesStride(outer - 1) || view.strides[outer - 1] == length))
    length *= view.shape[--outer];
  auto walk = [&](auto &self, size_t d, char *address) -> void {
    if (d == outer)
      return visit(address, length * elementBytes);
    for (int64_t i = 0; i < view.shape[d]; ++i)
      self(self, d + 1, address + i * view.strides[d] * elementBytes);
  };
  walk(walk, 0, static_cast<char *>(view.data));
}

static Status upload(Device &device, const TensorView &host, void *dense) {
  int64_t bytes = denseBytesOf(host);
  if (host.strides == denseStrides(host.shape))
    return device.copyToDevice(dense, host.data, bytes, nullptr);
  std::string packed;
  packed.reserve(bytes);
  forEachRun(host, [&](const char *run, int64_t length) {
    packed.append(run, length);
  });
  return device.copyToDevice(dense, packed.data(), bytes, nullptr);
}

static Status download(Device &device, const TensorView &host,
                       const void *dense) {
  int64_t bytes = denseBytesOf(host);
  if (host.strides == denseStrides(host.shape))
    return device.copyToHost(host.data, dense, bytes, nullptr);
  std::vector<char> packed(bytes);
  Status status = device.copyToHost(packed.data(), dense, bytes, nullptr);
  const char *next = packed.data();
  if (status)
    forEachRun(host, [&](char *run, int64_t length) {
      std::memcpy(run, next, length);
      next += length;
    });
  return status;
}

/// Gives each tensor of \p call a dense copy on \p device, held by \p memory.
static Result<Call> stage(Device &device, const Signature &signature, Call call,
                          std::vector<Owned<void>> &memory) {
  for (size_t p = 0; p < call.arguments.size(); ++p) {
    const Parameter &parameter = signature.parameters[p];
    TensorView &view = call.arguments[p];
    if (parameter.role == Parameter::Role::Scalar)
      continue;
    Result<Owned<void>> copy = device.allocate(denseBytesOf(view));
    if (!copy)
      return makeError("'", parameter.name, "': ", copy.error().message);
    if (parameter.role != Parameter::Role::Result && !view.isEmpty())
      if (Status status = upload(device, view, copy->get()); !status)
        return status.error();
    view.data = copy->get();
    view.strides = denseStrides(view.shape);
    memory.push_back(std::move(*copy));
  }
  return call;
}

Status HostLauncher::run(Device &device, const Variant &variant,
                         const Call &call) {
  std::scoped_lock lock(mutex);
  auto found = executors.find({&device, &variant});
  if (found == executors.end())
    found = executors
                .try_emplace({&device, &variant}, device,
                             Plan{variants.signature, {variant}})
                .first;
  Executor &executor = found->second;
  Status status = executor.run(call, nullptr);
  Status finished = executor.synchronize(nullptr);
  return status ? finished : status;
}

Status HostLauncher::launch(Arguments arguments) {
  const Signature &signature = variants.signature;
  Result<Call> call = makeCall(signature, arguments);
  if (!call)
    return call.error();
  Result<Target *> target = chooseTarget();
  if (!target)
    return target.error();
  Device &device = *(*target)->device;
  std::vector<Owned<void>> memory;
  Result<Call> staged = stage(device, signature, *call, memory);
  if (!staged)
    return staged.error();
  Result<const Variant *> variant =
      variants.choose(*staged, device, (*target)->assembler);
  if (!variant)
    return variant.error();
  Status status = run(device, **variant, *staged);
  for (size_t p = 0; status && p < call->arguments.size(); ++p)
    if (signature.parameters[p].isWritten() && !call->arguments[p].isEmpty())
      status = download(device, call->arguments[p], staged->arguments[p].data);
  return status;
}

Result<std::string> HostLauncher::tune(Arguments arguments,
                                       const TuningOptions &options) {
  Result<Call> call = makeCall(variants.signature, arguments);
  if (!call)
    return call.error();
  Result<Target *> target = chooseTarget();
  if (!target)
    return target.error();
  const Assembler &assembler = (*target)->assembler;
  // Other threads' launches would add to the counters of the shared emulator.
  std::unique_ptr<Emulator> emulator =
      assembler.assemble ? nullptr : createEmulator();
  Device &device = emulator ? *emulator : *(*target)->device;
  std::vector<Owned<void>> memory;
  Result<Call> staged = stage(device, variants.signature, *call, memory);
  if (!staged)
    return staged.error();
  return variants.tune(*staged, {device, assembler, nullptr, emulator.get()},
                       options);
}
