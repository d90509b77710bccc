//===- MockCuda.h - The state of the mock libcuda -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mock keeps device memory on the host, runs no kernel, and refuses what
// cuda.h says that the driver refuses. MOCK_CUDA_VERSION, MOCK_CUDA_DEVICES
// and MOCK_CUDA_CAPABILITY set the state that a process starts with.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TEST_UNIT_RUNTIME_MOCKCUDA_H
#define HEDDLE_TEST_UNIT_RUNTIME_MOCKCUDA_H

#include <cuda.h>

#include <functional>
#include <map>
#include <string>

struct MockCuda {
  MockCuda();

  int version;
  int devices;
  /// Such as 90.
  int capability;
  size_t memoryBytes = size_t(1) << 30;
  /// What functions return instead of working, by name without a suffix.
  std::map<std::string, CUresult> failures;
  std::function<void(const CUlaunchConfig &, void **)> onLaunch;

  /// Allocations, modules, streams, events and references to the context.
  int liveObjects = 0;
  /// Of the functions whose limit has been set.
  std::map<CUfunction, int> sharedLimits;
  void *pinned = nullptr;
  /// Calls of each function that needs a context.
  std::map<std::string, int> calls;
  /// The streams that hold memory from a pool, by address.
  std::map<CUdeviceptr, CUstream> pooled;
  /// Whether a stream is being captured, which forbids unsafe calls.
  bool capturing = false;
};

extern MockCuda mockCuda;

/// Its address is the handle, which tests may make for themselves.
struct MockContext {
  /// 0 once the context is destroyed.
  unsigned long long id;
  CUdevice device;
};

/// How many contexts the calling thread has pushed.
int mockContextDepth();

#endif // HEDDLE_TEST_UNIT_RUNTIME_MOCKCUDA_H
