//===- MockCuda.cpp - A stand-in for libcuda ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

// The runtime uses the version of this that old drivers have too.
#undef cuEventElapsedTime

static int fromEnvironment(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

MockCuda::MockCuda()
    : version(fromEnvironment("MOCK_CUDA_VERSION", 13000)),
      devices(fromEnvironment("MOCK_CUDA_DEVICES", 1)),
      capability(fromEnvironment("MOCK_CUDA_CAPABILITY", 90)) {}

MockCuda mockCuda;
static MockContext primaryContexts[] = {{1, 0}, {2, 1}, {3, 2}, {4, 3}};
static thread_local std::vector<CUcontext> contexts;
static thread_local CUstreamCaptureMode captureMode =
    CU_STREAM_CAPTURE_MODE_GLOBAL;

int mockContextDepth() { return static_cast<int>(contexts.size()); }

static MockContext &unwrap(CUcontext context) {
  return *reinterpret_cast<MockContext *>(context);
}

static bool breaksCapture(const std::string &function) {
  static const std::set<std::string> unsafe = {
      "cuMemAlloc", "cuMemHostAlloc", "cuMemPoolCreate", "cuModuleLoadDataEx"};
  return function.ends_with("Synchronize") ||
         (unsafe.contains(function) &&
          captureMode != CU_STREAM_CAPTURE_MODE_RELAXED);
}

static CUresult scripted(const char *function) {
  auto found = mockCuda.failures.find(function);
  return found == mockCuda.failures.end() ? CUDA_SUCCESS : found->second;
}

/// The result of a function that needs a context, and \p valid arguments.
static CUresult inContext(const char *function, bool valid = true) {
  if (contexts.empty())
    return CUDA_ERROR_INVALID_CONTEXT;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  ++mockCuda.calls[function];
  if (mockCuda.capturing && breaksCapture(function))
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return valid ? scripted(function) : CUDA_ERROR_INVALID_VALUE;
}

template <typename T, typename Value>
static CUresult give(T *destination, Value value,
                     CUresult result = CUDA_SUCCESS) {
  if (result == CUDA_SUCCESS)
    *destination = static_cast<T>(value);
  return result;
}

template <typename T>
static CUresult create(T *handle, CUresult result, size_t bytes = 1) {
  if (result == CUDA_SUCCESS) {
    *handle =
        reinterpret_cast<T>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
    ++mockCuda.liveObjects;
  }
  return result;
}

template <typename T>
static CUresult destroy(T handle) {
  CUresult result = inContext("");
  if (result == CUDA_SUCCESS) {
    std::free(reinterpret_cast<void *>(handle));
    --mockCuda.liveObjects;
  }
  return result;
}

static void *hostAddress(CUdeviceptr address) {
  return reinterpret_cast<void *>(address);
}

static CUresult copy(void *to, const void *from, size_t bytes,
                     const void *host) {
  CUresult result = inContext("cuMemcpy", host == mockCuda.pinned);
  if (result == CUDA_SUCCESS)
    std::memcpy(to, from, bytes);
  return result;
}

extern "C" {

CUresult cuGetErrorName(CUresult, const char **name) {
  return give(name, "CUDA_ERROR_MOCK");
}
CUresult cuGetErrorString(CUresult, const char **text) {
  return give(text, "the mock refused");
}
CUresult cuDriverGetVersion(int *version) {
  return give(version, mockCuda.version);
}
CUresult cuInit(unsigned) {
  return mockCuda.devices == 0 ? CUDA_ERROR_NO_DEVICE : scripted("cuInit");
}
CUresult cuDeviceGetCount(int *count) { return give(count, mockCuda.devices); }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return give(bytes, mockCuda.memoryBytes);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return ordinal < mockCuda.devices ? give(device, ordinal)
                                    : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice) {
  std::snprintf(name, length, "Mock GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return give(value, mockCuda.capability / 10);
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return give(value, mockCuda.capability % 10);
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return give(value, 132);
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
    return give(value, 4096);
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return give(value, 232448);
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return give(value, INT32_MAX);
  default:
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ++mockCuda.liveObjects;
  return give(context, reinterpret_cast<CUcontext>(&primaryContexts[device]));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  return give(&mockCuda.liveObjects, mockCuda.liveObjects - 1);
}
CUresult cuCtxPushCurrent(CUcontext context) {
  contexts.push_back(context);
  return inContext("cuCtxPushCurrent");
}
CUresult cuCtxPopCurrent(CUcontext *) {
  CUresult result = inContext("");
  if (result == CUDA_SUCCESS)
    contexts.pop_back();
  return result;
}
CUresult cuCtxGetCurrent(CUcontext *context) {
  return give(context, contexts.empty() ? nullptr : contexts.back());
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return unwrap(context).id ? give(id, unwrap(context).id)
                            : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}
CUresult cuCtxGetDevice(CUdevice *device) {
  return contexts.empty() ? CUDA_ERROR_INVALID_CONTEXT
                          : give(device, unwrap(contexts.back()).device);
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  std::swap(*mode, captureMode);
  return CUDA_SUCCESS;
}
CUresult cuCtxSynchronize() { return inContext("cuCtxSynchronize"); }

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  *available = *total = mockCuda.memoryBytes;
  return inContext("cuMemGetInfo");
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  if (bytes > mockCuda.memoryBytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  return create(address, inContext("cuMemAlloc", bytes != 0), bytes);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  CUresult result = create(address, inContext("cuMemHostAlloc"), bytes);
  return give(&mockCuda.pinned, *address, result);
}

CUresult cuMemFree(CUdeviceptr address) { return destroy(address); }
CUresult cuMemFreeHost(void *address) { return destroy(address); }

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *) {
  return give(pool, reinterpret_cast<CUmemoryPool>(&mockCuda),
              inContext("cuMemPoolCreate"));
}
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void *) {
  return inContext("cuMemPoolSetAttribute");
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool, CUstream stream) {
  CUresult result =
      create(address, inContext("cuMemAllocFromPoolAsync", bytes != 0), bytes);
  if (result == CUDA_SUCCESS)
    mockCuda.pooled[*address] = stream;
  return result;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  auto entry = mockCuda.pooled.extract(address);
  return entry && entry.mapped() == stream ? destroy(address)
                                           : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char byte, size_t bytes,
                         CUstream) {
  std::memset(hostAddress(address), byte, bytes);
  return inContext("cuMemsetD8Async");
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream) {
  return copy(hostAddress(to), from, bytes, from);
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream) {
  return copy(to, hostAddress(from), bytes, to);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  const char *ptx = static_cast<const char *>(image);
  if (std::strstr(ptx, ".entry")) {
    size_t bytes = std::strlen(ptx) + 1;
    CUresult result = create(module, inContext("cuModuleLoadDataEx"), bytes);
    if (result == CUDA_SUCCESS)
      std::memcpy(*module, ptx, bytes);
    return result;
  }
  if (count == 0)
    return CUDA_ERROR_INVALID_IMAGE;
  std::map<CUjit_option, void *> given;
  for (unsigned i = 0; i < count; ++i)
    given[options[i]] = values[i];
  std::snprintf(
      static_cast<char *>(given[CU_JIT_ERROR_LOG_BUFFER]),
      reinterpret_cast<size_t>(given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]),
      "line 1: no entry");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuLinkCreate(unsigned, CUjit_option *, void **, CUlinkState *linker) {
  CUresult result = inContext("cuLinkCreate");
  if (result == CUDA_SUCCESS)
    *linker = reinterpret_cast<CUlinkState>(new std::string("cubin of "));
  return result;
}

CUresult cuLinkAddData(CUlinkState linker, CUjitInputType, void *ptx, size_t,
                       const char *, unsigned, CUjit_option *, void **) {
  *reinterpret_cast<std::string *>(linker) += static_cast<char *>(ptx);
  return inContext("cuLinkAddData");
}

CUresult cuLinkComplete(CUlinkState linker, void **image, size_t *bytes) {
  auto &cubin = *reinterpret_cast<std::string *>(linker);
  *image = cubin.data();
  return give(bytes, cubin.size(), inContext("cuLinkComplete"));
}

CUresult cuLinkDestroy(CUlinkState linker) {
  delete reinterpret_cast<std::string *>(linker);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  // A function is a place in its module's text, which may be used again.
  char *text = reinterpret_cast<char *>(module);
  auto &limits = mockCuda.sharedLimits;
  limits.erase(limits.lower_bound(reinterpret_cast<CUfunction>(text)),
               limits.lower_bound(
                   reinterpret_cast<CUfunction>(text + std::strlen(text))));
  return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  char *found = std::strstr(reinterpret_cast<char *>(module), name);
  return give(function, reinterpret_cast<CUfunction>(found),
              inContext("cuModuleGetFunction", found != nullptr));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return give(
      &mockCuda.sharedLimits[function], value,
      inContext("cuFuncSetAttribute",
                attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **arguments, void **) {
  auto set = mockCuda.sharedLimits.find(function);
  int sharedLimit = set == mockCuda.sharedLimits.end() ? 48 << 10 : set->second;
  bool valid = config->gridDimX && config->gridDimY && config->gridDimZ &&
               config->blockDimX && config->blockDimY && config->blockDimZ &&
               config->blockDimX <= 1024 &&
               static_cast<int>(config->sharedMemBytes) <= sharedLimit;
  CUresult result = inContext("cuLaunchKernelEx", valid);
  if (result == CUDA_SUCCESS && mockCuda.onLaunch)
    mockCuda.onLaunch(*config, arguments);
  return result;
}

/// The map holds the address, the type, the swizzle and then the extents.
CUresult
cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type,
                       cuuint32_t rank, void *address,
                       const cuuint64_t *extents, const cuuint64_t *strides,
                       const cuuint32_t *box, const cuuint32_t *elementStrides,
                       CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
                       CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
  auto base = reinterpret_cast<uintptr_t>(address);
  bool valid = reinterpret_cast<uintptr_t>(map) % 64 == 0 && base != 0 &&
               base % 16 == 0 && rank >= 1 && rank <= 5 && strides;
  *map = {{base, type, swizzle}};
  for (cuuint32_t d = 0; valid && d < rank; ++d) {
    valid = extents[d] != 0 && box[d] != 0 && box[d] <= 256 &&
            elementStrides[d] == 1 && (d == 0 || strides[d - 1] % 16 == 0);
    map->opaque[3 + d] = extents[d];
  }
  return inContext("cuTensorMapEncodeTiled", valid);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
  auto base = reinterpret_cast<uintptr_t>(address);
  return give(
      map->opaque, base,
      inContext("cuTensorMapReplaceAddress", base != 0 && base % 16 == 0));
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return create(stream, inContext("cuStreamCreate"));
}
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamSynchronize(CUstream) {
  return inContext("cuStreamSynchronize");
}
CUresult cuEventCreate(CUevent *event, unsigned) {
  return create(event, inContext("cuEventCreate"));
}
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent, CUstream) { return inContext("cuEventRecord"); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent, CUevent) {
  return give(milliseconds, 0.25, inContext("cuEventElapsedTime"));
}

} // extern "C"
