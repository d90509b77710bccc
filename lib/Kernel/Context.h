//===- Context.h - What Heddle keeps in a CUDA context --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Contexts and their code are never released. Queued work and captured graphs
// may use code long after its kernel is freed, and unloading would have to wait
// for the GPU. Equal code is loaded once, and the driver reclaims all of it
// with the context.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_CONTEXT_H
#define HEDDLE_LIB_KERNEL_CONTEXT_H

#include "CudaDevice.h"
#include "heddle/Runtime/Kernel.h"

#include <atomic>
#include <unordered_map>

namespace heddle {

/// A variant in one context.
struct LoadedCode {
  std::unique_ptr<CudaModule> module;
  /// In host memory that the GPU can write; null if no launch takes it.
  uint32_t *faultFlag = nullptr;
  std::string kernel;
  std::vector<std::string> buffers;
};

/// Any thread in which the context is current may call any method.
class Context {
public:
  Context(const CudaDriver &driver, CUcontext handle, uint64_t id, int ordinal,
          DeviceInfo info);

  Result<const LoadedCode *> load(const Signature &signature,
                                  const Variant &variant);
  /// Enough zero bytes for a tensor map to describe.
  Result<void *> zeros();
  /// Where workspaces come from.
  Result<CUmemoryPool> pool();

  /// Waits for all work, and gives the subscript errors since the last time.
  /// The context need not be current, nor even exist any more.
  Status synchronize();

  CudaDevice device;
  const Assembler assembler;
  /// Unlike a handle, this is never used again for another context.
  const uint64_t id;
  const int ordinal;

private:
  /// A few zero bytes of host memory, which the GPU sees at the same address.
  Result<void *> takeMappedBytes();

  const CUcontext handle;
  std::mutex mutex;
  std::unordered_map<std::string, LoadedCode> loaded;
  std::span<std::byte> mappedBytes;
  void *zeroBytes = nullptr;
  std::atomic<bool> isDestroyed = false;
};

/// Keeps a context current while it lives.
class ContextScope {
public:
  ContextScope() = default;
  ContextScope(const ContextScope &) = delete;
  ~ContextScope();

  /// The thread's current context if it is on GPU \p ordinal, and otherwise
  /// that GPU's primary one. Call it once.
  Result<Context *> enter(int ordinal);

private:
  const CudaDriver *pushedWith = nullptr;
};

/// While it lives, this thread may load and allocate though a stream is being
/// captured.
class RelaxedCapture {
public:
  explicit RelaxedCapture(const CudaDriver &driver) : driver(driver) {
    (void)driver.exchangeCaptureMode(&mode);
  }
  RelaxedCapture(const RelaxedCapture &) = delete;
  ~RelaxedCapture() { (void)driver.exchangeCaptureMode(&mode); }

private:
  const CudaDriver &driver;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Synchronises every context that has been entered.
Status synchronizeContexts();

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_CONTEXT_H
