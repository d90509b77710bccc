//===- CudaDriver.h - The entry points of libcuda -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_CUDADRIVER_H
#define HEDDLE_LIB_RUNTIME_CUDADRIVER_H

#include "heddle/Runtime/Error.h"

#include <cuda.h>

#include <string_view>

// Each entry is a member, the function, and the suffix of its symbol. Suffixes
// are spelled out because those in cuda.h follow the toolkit's version, and
// name symbols that an older driver lacks.
#define HEDDLE_CUDA_FUNCTIONS(X)                                               \
  X(getErrorName, cuGetErrorName, "")                                          \
  X(getErrorString, cuGetErrorString, "")                                      \
  X(driverGetVersion, cuDriverGetVersion, "")                                  \
  X(init, cuInit, "")                                                          \
  X(deviceGetCount, cuDeviceGetCount, "")                                      \
  X(deviceGet, cuDeviceGet, "")                                                \
  X(deviceGetName, cuDeviceGetName, "")                                        \
  X(deviceGetAttribute, cuDeviceGetAttribute, "")                              \
  X(deviceTotalMem, cuDeviceTotalMem, "_v2")                                   \
  X(primaryCtxRetain, cuDevicePrimaryCtxRetain, "")                            \
  X(primaryCtxRelease, cuDevicePrimaryCtxRelease, "_v2")                       \
  X(ctxPushCurrent, cuCtxPushCurrent, "_v2")                                   \
  X(ctxPopCurrent, cuCtxPopCurrent, "_v2")                                     \
  X(ctxSynchronize, cuCtxSynchronize, "")                                      \
  X(memGetInfo, cuMemGetInfo, "_v2")                                           \
  X(memAlloc, cuMemAlloc, "_v2")                                               \
  X(memFree, cuMemFree, "_v2")                                                 \
  X(memHostAlloc, cuMemHostAlloc, "")                                          \
  X(memFreeHost, cuMemFreeHost, "")                                            \
  X(memsetD8Async, cuMemsetD8Async, "")                                        \
  X(memcpyHtoDAsync, cuMemcpyHtoDAsync, "_v2")                                 \
  X(memcpyDtoHAsync, cuMemcpyDtoHAsync, "_v2")                                 \
  X(moduleLoadDataEx, cuModuleLoadDataEx, "")                                  \
  X(moduleUnload, cuModuleUnload, "")                                          \
  X(moduleGetFunction, cuModuleGetFunction, "")                                \
  X(funcSetAttribute, cuFuncSetAttribute, "")                                  \
  X(launchKernelEx, cuLaunchKernelEx, "")                                      \
  X(tensorMapEncodeTiled, cuTensorMapEncodeTiled, "")                          \
  X(ctxGetCurrent, cuCtxGetCurrent, "")                                        \
  X(ctxGetId, cuCtxGetId, "")                                                  \
  X(ctxGetDevice, cuCtxGetDevice, "")                                          \
  X(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode, "")                \
  X(memPoolCreate, cuMemPoolCreate, "")                                        \
  X(memPoolSetAttribute, cuMemPoolSetAttribute, "")                            \
  X(memAllocFromPoolAsync, cuMemAllocFromPoolAsync, "")                        \
  X(memFreeAsync, cuMemFreeAsync, "")                                          \
  X(linkCreate, cuLinkCreate, "_v2")                                           \
  X(linkAddData, cuLinkAddData, "_v2")                                         \
  X(linkComplete, cuLinkComplete, "")                                          \
  X(linkDestroy, cuLinkDestroy, "")                                            \
  X(tensorMapReplaceAddress, cuTensorMapReplaceAddress, "")                    \
  X(streamCreate, cuStreamCreate, "")                                          \
  X(streamDestroy, cuStreamDestroy, "_v2")                                     \
  X(streamSynchronize, cuStreamSynchronize, "")                                \
  X(eventCreate, cuEventCreate, "")                                            \
  X(eventDestroy, cuEventDestroy, "_v2")                                       \
  X(eventRecord, cuEventRecord, "")                                            \
  X(eventElapsedTime, cuEventElapsedTime, "")

namespace heddle {

/// The result of a driver call, with the name of the function.
struct [[nodiscard]] CudaOutcome {
  const char *function;
  CUresult code;

  explicit operator bool() const { return code == CUDA_SUCCESS; }
};

template <typename Function>
struct CudaEntry {
  const char *name;
  Function *address = nullptr;

  template <typename... Arguments>
  CudaOutcome operator()(Arguments... arguments) const {
    return {name, address(arguments...)};
  }
};

class CudaDriver {
public:
  /// Opens and initialises a driver that is recent enough, and has a GPU.
  static Result<CudaDriver> open();

  /// Whether the machine has no driver or no GPU, rather than a faulty one.
  static bool isAbsent();

  /// Names the call, and gives the driver's name and text for its error.
  Error explain(CudaOutcome outcome) const;
  Status check(CudaOutcome outcome) const {
    return outcome ? Status() : explain(outcome);
  }

  /// Refuses \p ptx if its `.version` is later than this driver can read.
  Status checkReads(std::string_view ptx) const;

  /// Such as "CUDA 13.0".
  std::string versionName() const;
  int deviceCount() const { return devices; }

#define HEDDLE_DECLARE(member, function, suffix)                               \
  CudaEntry<decltype(function)> member = {#function};
  HEDDLE_CUDA_FUNCTIONS(HEDDLE_DECLARE)
#undef HEDDLE_DECLARE

private:
  /// Gives the name of a function that \p library lacks, if any.
  const char *resolve(void *library);
  Status initialise();

  /// 1000 * major + 10 * minor.
  int version = 0;
  int devices = 0;
};

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_CUDADRIVER_H
