//===- Context.cpp - What Heddle keeps in a CUDA context ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include "Binding.h"
#include "Variants.h"

#include <atomic>
#include <cstring>

using namespace heddle;

static constexpr size_t pageBytes = 4096;
/// The pool keeps one part in this many of the GPU's memory when it is idle.
static constexpr int64_t idlePoolShare = 16;

/// Adds the failure in \p next, if any, to \p status as another line.
static void accumulate(Status &status, const Status &next) {
  if (!next)
    status =
        status ? next
               : makeError(status.error().message, "\n", next.error().message);
}

Context::Context(const CudaDriver &driver, CUcontext handle, uint64_t id,
                 int ordinal, DeviceInfo info)
    : device(driver, handle, std::move(info)), assembler(assemblerOf(device)),
      id(id), ordinal(ordinal), handle(handle) {}

Result<void *> Context::takeMappedBytes() {
  if (mappedBytes.empty()) {
    void *page = nullptr;
    if (Status status = device.call(device.driver.memHostAlloc, &page,
                                    pageBytes, CU_MEMHOSTALLOC_DEVICEMAP);
        !status)
      return status.error();
    std::memset(page, 0, pageBytes);
    mappedBytes = {static_cast<std::byte *>(page), pageBytes};
  }
  void *bytes = mappedBytes.data();
  mappedBytes = mappedBytes.subspan(rowAlignment);
  return bytes;
}

/// All that a LoadedCode depends on.
static std::string identify(const LoadedCode &code, const Variant &variant) {
  std::string key = code.kernel;
  for (const std::string &buffer : code.buffers)
    key += concat(" ", buffer);
  for (const Launch &launch : variant.launches)
    key += concat("\n", launch.entry, " ", launch.threads, " ",
                  launch.clusterSize, " ", launch.sharedBytes);
  return concat(key, "\n", variant.ptx);
}

Result<const LoadedCode *> Context::load(const Signature &signature,
                                         const Variant &variant) {
  LoadedCode code = {.kernel = signature.name,
                     .buffers = nameBuffers(signature, variant)};
  std::string key = identify(code, variant);
  std::scoped_lock lock(mutex);
  if (auto found = loaded.find(key); found != loaded.end())
    return &found->second;

  if (takes(variant, LaunchArgument::Kind::FaultFlag)) {
    Result<void *> flag = takeMappedBytes();
    if (!flag)
      return flag.error();
    code.faultFlag = static_cast<uint32_t *>(*flag);
  }
  Result<std::unique_ptr<Module>> module = device.load(variant);
  if (!module)
    return module.error();
  code.module.reset(static_cast<CudaModule *>(module->release()));
  return &loaded.emplace(std::move(key), std::move(code)).first->second;
}

Result<void *> Context::zeros() {
  std::scoped_lock lock(mutex);
  if (zeroBytes)
    return zeroBytes;
  Result<void *> bytes = takeMappedBytes();
  if (bytes)
    zeroBytes = *bytes;
  return bytes;
}

/// A pool of our own, because the default one gives its memory back at every
/// synchronisation, and its settings are the application's.
static Result<CUmemoryPool> poolOf(const CudaDevice &device, int ordinal) {
  // Pools belong to the GPU, and outlive its contexts.
  static std::mutex mutex;
  static auto &pools = *new std::map<int, CUmemoryPool>;
  std::scoped_lock lock(mutex);
  if (auto found = pools.find(ordinal); found != pools.end())
    return found->second;
  CUmemPoolProps properties = {};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  CUmemoryPool pool = nullptr;
  cuuint64_t kept = device.info().memoryBytes / idlePoolShare;
  Status status = device.call(device.driver.memPoolCreate, &pool, &properties);
  if (status)
    status = device.call(device.driver.memPoolSetAttribute, pool,
                         CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
  if (!status)
    return status.error();
  return pools[ordinal] = pool;
}

Result<CUmemoryPool> Context::pool() { return poolOf(device, ordinal); }

Status Context::synchronize() {
  const CudaDriver &driver = device.driver;
  unsigned long long currentId = 0;
  if (isDestroyed || !driver.ctxGetId(handle, &currentId) || currentId != id) {
    isDestroyed = true;
    return {};
  }
  Status status = device.call(driver.ctxSynchronize);
  if (!status)
    return status;
  std::scoped_lock lock(mutex);
  for (const auto &[key, code] : loaded)
    if (code.faultFlag)
      if (uint32_t fault = std::atomic_ref(*code.faultFlag).exchange(0))
        accumulate(status, explainFault(code.kernel, code.buffers, fault));
  return status;
}

namespace {
/// The driver, and every context that has been entered.
class Registry {
public:
  /// Never destroyed, so threads and exit handlers may launch to the last.
  static Registry &get() {
    static Registry &registry = *new Registry;
    return registry;
  }

  Result<const CudaDriver *> driver();
  /// Null if the thread has no context, or a destroyed one.
  Result<Context *> current(const CudaDriver &driver);
  Result<CUcontext> primary(const CudaDriver &driver, int ordinal);
  std::vector<Context *> all();

private:
  Result<Context *> find(const CudaDriver &driver, CUcontext handle,
                         uint64_t id);

  std::mutex mutex;
  std::atomic<const CudaDriver *> opened = nullptr;
  std::map<uint64_t, Context> contexts;
  std::map<int, CUcontext> primaries;
};
} // namespace

Result<const CudaDriver *> Registry::driver() {
  if (const CudaDriver *driver = opened)
    return driver;
  std::scoped_lock lock(mutex);
  if (!opened) {
    Result<CudaDriver> driver = CudaDriver::open();
    if (!driver)
      return driver.error();
    opened = new CudaDriver(*driver);
  }
  return opened.load();
}

Result<Context *> Registry::find(const CudaDriver &driver, CUcontext handle,
                                 uint64_t id) {
  std::scoped_lock lock(mutex);
  if (auto found = contexts.find(id); found != contexts.end())
    return &found->second;
  // The driver's handle for a GPU is its ordinal.
  CUdevice device = 0;
  if (Status status = driver.check(driver.ctxGetDevice(&device)); !status)
    return status.error();
  Result<DeviceInfo> info = describeGpu(driver, device, device);
  if (!info)
    return info.error();
  return &contexts.try_emplace(id, driver, handle, id, device, std::move(*info))
              .first->second;
}

Result<Context *> Registry::current(const CudaDriver &driver) {
  CUcontext handle = nullptr;
  unsigned long long id = 0;
  if (!driver.ctxGetCurrent(&handle) || !handle ||
      !driver.ctxGetId(handle, &id))
    return nullptr;
  static thread_local Context *last = nullptr;
  if (last && last->id == id)
    return last;
  Result<Context *> context = find(driver, handle, id);
  if (context)
    last = *context;
  return context;
}

Result<CUcontext> Registry::primary(const CudaDriver &driver, int ordinal) {
  if (ordinal >= driver.deviceCount())
    return makeError("the tensors are on GPU ", ordinal,
                     ", but the last GPU is number ", driver.deviceCount() - 1);
  std::scoped_lock lock(mutex);
  CUcontext &handle = primaries[ordinal];
  // After a reset of the GPU, the context must be retained again.
  if (unsigned long long id = 0; handle && driver.ctxGetId(handle, &id))
    return handle;
  CUdevice device = 0;
  CudaOutcome outcome = driver.deviceGet(&device, ordinal);
  if (outcome)
    outcome = driver.primaryCtxRetain(&handle, device);
  if (!outcome)
    return driver.explain(outcome);
  return handle;
}

std::vector<Context *> Registry::all() {
  std::scoped_lock lock(mutex);
  std::vector<Context *> list;
  list.reserve(contexts.size());
  for (auto &[id, context] : contexts)
    list.push_back(&context);
  return list;
}

Result<Context *> ContextScope::enter(int ordinal) {
  Registry &registry = Registry::get();
  Result<const CudaDriver *> opened = registry.driver();
  if (!opened)
    return makeError("the tensors are on GPU ", ordinal, ", but ",
                     opened.error().message);
  const CudaDriver &driver = **opened;
  Result<Context *> context = registry.current(driver);
  if (!context || (*context && (*context)->ordinal == ordinal))
    return context;

  Result<CUcontext> primary = registry.primary(driver, ordinal);
  if (!primary)
    return primary.error();
  if (Status status = driver.check(driver.ctxPushCurrent(*primary)); !status)
    return status.error();
  pushedWith = &driver;
  context = registry.current(driver);
  if (context && !*context)
    return makeError("the primary context of GPU ", ordinal,
                     " has been destroyed");
  return context;
}

ContextScope::~ContextScope() {
  CUcontext popped = nullptr;
  if (pushedWith)
    (void)pushedWith->ctxPopCurrent(&popped);
}

Status heddle::synchronizeContexts() {
  Status status;
  for (Context *context : Registry::get().all())
    accumulate(status, context->synchronize());
  return status;
}
