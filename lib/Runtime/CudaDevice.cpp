//===- CudaDevice.cpp - GPUs, through the CUDA driver ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaDevice.h"

#include "heddle/Runtime/Cuda.h"

#include <algorithm>
#include <bit>
#include <cstring>

using namespace heddle;

static constexpr int64_t stagingBytes = 16 << 20;
static constexpr unsigned portableClusterSize = 8;

static CUstream unwrap(Stream *stream) {
  return reinterpret_cast<CUstream>(stream);
}
static CUevent unwrap(Event *event) { return reinterpret_cast<CUevent>(event); }
static CUdeviceptr unwrap(const void *address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

Status CudaModule::addEntry(const Launch &launch) {
  const CudaDriver &driver = device.driver;
  CUfunction function = nullptr;
  Status status = device.call(driver.moduleGetFunction, &function, module,
                              launch.entry.c_str());
  // The limit is the function's, and several launches may share one.
  unsigned sharedBytes = launch.sharedBytes;
  for (const Entry &entry : entries)
    if (entry.function == function)
      sharedBytes = std::max(sharedBytes, entry.launch.sharedBytes);
  if (status && sharedBytes != 0)
    status = device.call(driver.funcSetAttribute, function,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(sharedBytes));
  if (status && launch.clusterSize > portableClusterSize)
    status =
        device.call(driver.funcSetAttribute, function,
                    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  if (!status)
    return makeError("cannot load '", launch.entry,
                     "': ", status.error().message);
  entries.push_back({function, launch});
  return {};
}

Status CudaModule::launch(size_t number, int64_t blocks,
                          std::span<const LaunchValue> arguments,
                          Stream *stream) {
  std::vector<void *> pointers;
  for (const LaunchValue &argument : arguments)
    pointers.push_back(const_cast<std::byte *>(argument.bytes.data()));
  Status status;
  Status entered = device.call([&] {
    status = launchHere(number, blocks, pointers.data(), unwrap(stream));
    return CudaOutcome{"", CUDA_SUCCESS};
  });
  return status ? entered : status;
}

Status CudaModule::launchHere(size_t number, int64_t blocks, void **arguments,
                              CUstream stream) const {
  const auto &[function, launch] = entries[number];
  CUlaunchAttribute cluster = {};
  cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  cluster.value.clusterDim = {launch.clusterSize, 1, 1};

  CUlaunchConfig config = {};
  config.gridDimX = static_cast<unsigned>(blocks);
  config.blockDimX = launch.threads;
  config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
  config.sharedMemBytes = launch.sharedBytes;
  config.hStream = stream;
  config.attrs = &cluster;
  config.numAttrs = launch.clusterSize > 1 ? 1 : 0;

  Status status = device.driver.check(
      device.driver.launchKernelEx(&config, function, arguments, nullptr));
  if (!status)
    return makeError("cannot launch '", launch.entry, "' with ", blocks,
                     " blocks of ", launch.threads,
                     " threads: ", status.error().message);
  return {};
}

CudaDevice::~CudaDevice() {
  if (staging)
    release(driver.memFreeHost, staging);
  if (retained)
    (void)driver.primaryCtxRelease(*retained);
}

Result<Owned<void>> CudaDevice::allocate(int64_t bytes) {
  if (bytes == 0)
    return Owned<void>();
  CUdeviceptr address = 0;
  CudaOutcome outcome = attempt(driver.memAlloc, &address, bytes);
  size_t available = 0, total = 0;
  if (outcome.code == CUDA_ERROR_OUT_OF_MEMORY &&
      attempt(driver.memGetInfo, &available, &total))
    return makeError(
        facts.name, " is out of memory: ", outcome.function, " asked for ",
        ((bytes - 1) >> 20) + 1, " MiB, and ", available >> 20, " of ",
        total >> 20,
        " MiB are free; use smaller sizes, or end other programs on the GPU");
  if (!outcome)
    return driver.explain(outcome);
  return Owned<void>(reinterpret_cast<void *>(address), [this](void *memory) {
    releaseWhenIdle(driver.memFree, unwrap(memory));
  });
}

Status CudaDevice::fill(void *address, uint8_t byte, int64_t bytes,
                        Stream *stream) {
  if (bytes == 0)
    return {};
  return call(driver.memsetD8Async, unwrap(address), byte, bytes,
              unwrap(stream));
}

Status
CudaDevice::copyInPieces(int64_t bytes,
                         const std::function<Status(int64_t, int64_t)> &copy) {
  std::scoped_lock lock(stagingMutex);
  Status status =
      staging ? Status() : call(driver.memHostAlloc, &staging, stagingBytes, 0);
  for (int64_t offset = 0; status && offset < bytes; offset += stagingBytes)
    status = copy(offset, std::min(stagingBytes, bytes - offset));
  return status;
}

Status CudaDevice::copyToDevice(void *device, const void *host, int64_t bytes,
                                Stream *stream) {
  return copyInPieces(bytes, [&](int64_t offset, int64_t length) {
    std::memcpy(staging, static_cast<const char *>(host) + offset, length);
    Status status = call(driver.memcpyHtoDAsync, unwrap(device) + offset,
                         staging, length, unwrap(stream));
    return status ? synchronize(stream) : status;
  });
}

Status CudaDevice::copyToHost(void *host, const void *device, int64_t bytes,
                              Stream *stream) {
  return copyInPieces(bytes, [&](int64_t offset, int64_t length) {
    Status status = call(driver.memcpyDtoHAsync, staging,
                         unwrap(device) + offset, length, unwrap(stream));
    if (status)
      status = synchronize(stream);
    if (status)
      std::memcpy(static_cast<char *>(host) + offset, staging, length);
    return status;
  });
}

std::string CudaDevice::assemble(const std::string &ptx) const {
  // The target that the linker takes from the context lacks the suffix.
  bool isSpecific = ptx.find(concat(".target ", facts.architecture(), "a")) !=
                    std::string::npos;
  CUjit_option option = CU_JIT_TARGET;
  uintptr_t target =
      CU_COMPUTE_ACCELERATED_TARGET_BASE + facts.major * 10 + facts.minor;
  void *value = reinterpret_cast<void *>(target);
  CUlinkState linker = nullptr;
  if (!attempt(driver.linkCreate, isSpecific ? 1 : 0, &option, &value, &linker))
    return {};
  std::string cubin;
  void *image = nullptr;
  size_t bytes = 0;
  if (attempt(driver.linkAddData, linker, CU_JIT_INPUT_PTX,
              const_cast<char *>(ptx.c_str()), ptx.size() + 1, "kernel.ptx", 0,
              nullptr, nullptr) &&
      attempt(driver.linkComplete, linker, &image, &bytes))
    cubin.assign(static_cast<const char *>(image), bytes);
  release(driver.linkDestroy, linker);
  return cubin;
}

Result<CUmodule> CudaDevice::loadCode(const Variant &variant) const {
  // Machine code for another GPU or driver is refused, and the PTX serves.
  CUmodule handle = nullptr;
  if (!variant.cubin.empty() &&
      attempt(driver.moduleLoadDataEx, &handle, variant.cubin.data(), 0,
              nullptr, nullptr))
    return handle;
  if (Status status = driver.checkReads(variant.ptx); !status)
    return status.error();

  std::string log(16 << 10, '\0');
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size())};
  CudaOutcome outcome =
      attempt(driver.moduleLoadDataEx, &handle, variant.ptx.c_str(),
              std::size(options), options, values);
  if (!outcome) {
    Error error = driver.explain(outcome);
    if (outcome.code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
        outcome.code == CUDA_ERROR_JIT_COMPILER_NOT_FOUND)
      error.message +=
          concat("; update or reinstall the NVIDIA driver, which supports ",
                 facts.driver);
    if (log[0] != '\0')
      error.message += concat("\n", log.c_str());
    return error;
  }
  return handle;
}

Result<std::unique_ptr<Module>> CudaDevice::load(const Variant &variant) {
  Result<CUmodule> handle = loadCode(variant);
  if (!handle)
    return handle.error();
  auto module = std::make_unique<CudaModule>(*this, *handle);
  for (const Launch &launch : variant.launches)
    if (Status status = module->addEntry(launch); !status)
      return status.error();
  return std::unique_ptr<Module>(std::move(module));
}

static CUtensorMapDataType tensorMapTypeOf(ElementType type) {
  switch (type) {
  case ElementType::F64:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  case ElementType::F32:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  case ElementType::F16:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  case ElementType::BF16:
    return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  case ElementType::I64:
    return CU_TENSOR_MAP_DATA_TYPE_INT64;
  case ElementType::I32:
    return CU_TENSOR_MAP_DATA_TYPE_INT32;
  default:
    return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

static CUtensorMapSwizzle swizzleOf(unsigned bytes) {
  switch (bytes) {
  case 32:
    return CU_TENSOR_MAP_SWIZZLE_32B;
  case 64:
    return CU_TENSOR_MAP_SWIZZLE_64B;
  case 128:
    return CU_TENSOR_MAP_SWIZZLE_128B;
  default:
    return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

template <typename T>
static std::string formatList(const std::vector<T> &values) {
  std::string text;
  for (T value : values)
    text += concat(text.empty() ? "" : ", ", value);
  return concat("[", text, "]");
}

Result<LaunchValue> CudaDevice::encode(const TensorMapSource &source) {
  size_t rank = source.extents.size();
  // At rank 1 there are no strides, but the array must still exist.
  std::vector<cuuint64_t> strides = source.byteStrides;
  strides.resize(rank);
  std::vector<cuuint32_t> elementStrides(rank, 1);
  CUtensorMap map = {};
  Status status = call(
      driver.tensorMapEncodeTiled, &map, tensorMapTypeOf(source.type), rank,
      source.address, source.extents.data(), strides.data(), source.box.data(),
      elementStrides.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
      swizzleOf(source.swizzleBytes), CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (!status)
    return makeError(status.error().message, ", for ", nameOf(source.type),
                     " extents ", formatList(source.extents), ", byte strides ",
                     formatList(source.byteStrides), ", box ",
                     formatList(source.box), " and swizzle ",
                     source.swizzleBytes);
  return LaunchValue{std::bit_cast<decltype(LaunchValue::bytes)>(map),
                     sizeof(map)};
}

Result<Owned<Stream>> CudaDevice::createStream() {
  CUstream stream = nullptr;
  if (Status status =
          call(driver.streamCreate, &stream, CU_STREAM_NON_BLOCKING);
      !status)
    return status.error();
  return Owned<Stream>(reinterpret_cast<Stream *>(stream),
                       [this](Stream *stream) {
                         release(driver.streamDestroy, unwrap(stream));
                       });
}

Status CudaDevice::synchronize(Stream *stream) {
  return call(driver.streamSynchronize, unwrap(stream));
}

Result<Owned<Event>> CudaDevice::createEvent() {
  CUevent event = nullptr;
  if (Status status = call(driver.eventCreate, &event, CU_EVENT_DEFAULT);
      !status)
    return status.error();
  return Owned<Event>(reinterpret_cast<Event *>(event), [this](Event *event) {
    release(driver.eventDestroy, unwrap(event));
  });
}

Status CudaDevice::record(Event *event, Stream *stream) {
  return call(driver.eventRecord, unwrap(event), unwrap(stream));
}

Result<double> CudaDevice::secondsBetween(Event *start, Event *end) {
  float milliseconds = 0;
  if (Status status = call(driver.eventElapsedTime, &milliseconds,
                           unwrap(start), unwrap(end));
      !status)
    return status.error();
  return milliseconds * 1e-3;
}

Result<DeviceInfo> heddle::describeGpu(const CudaDriver &driver, int ordinal,
                                       CUdevice &device) {
  std::array<char, 256> name = {};
  size_t memoryBytes = 0;
  CudaOutcome outcome = driver.deviceGet(&device, ordinal);
  if (outcome)
    outcome = driver.deviceGetName(name.data(), name.size(), device);
  if (outcome)
    outcome = driver.deviceTotalMem(&memoryBytes, device);
  auto query = [&](CUdevice_attribute attribute) {
    int value = 0;
    if (outcome)
      outcome = driver.deviceGetAttribute(&value, attribute, device);
    return value;
  };
  DeviceInfo info = {
      .name = name.data(),
      .major = query(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      .minor = query(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .processors = query(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .memoryBytes = static_cast<int64_t>(memoryBytes),
      .l2CacheBytes = query(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .sharedBytes =
          query(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .maxBlocks = query(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
      .driver = driver.versionName()};
  if (!outcome)
    return driver.explain(outcome);
  return info;
}

Result<std::vector<DeviceInfo>> heddle::listCudaDevices() {
  Result<CudaDriver> driver = CudaDriver::open();
  if (!driver)
    return driver.error();
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0; ordinal < driver->deviceCount(); ++ordinal) {
    CUdevice device = 0;
    Result<DeviceInfo> info = describeGpu(*driver, ordinal, device);
    if (!info)
      return info.error();
    devices.push_back(std::move(*info));
  }
  return devices;
}

Result<std::unique_ptr<Device>> heddle::openCudaDevice(int ordinal) {
  Result<CudaDriver> driver = CudaDriver::open();
  if (!driver)
    return driver.error();
  CUdevice device = 0;
  Result<DeviceInfo> info = describeGpu(*driver, ordinal, device);
  if (!info)
    return info.error();
  CUcontext context = nullptr;
  if (Status status = driver->check(driver->primaryCtxRetain(&context, device));
      !status)
    return makeError(
        "cannot use ", info->name, ": ", status.error().message,
        "; see with nvidia-smi whether other programs hold it or its memory");
  return std::unique_ptr<Device>(
      std::make_unique<CudaDevice>(*driver, context, std::move(*info), device));
}
