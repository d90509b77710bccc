//===- Cuda.h - GPUs, through the CUDA driver -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver is opened at run time. Without one, or without a GPU, these
// functions fail with a message that says what to do.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_CUDA_H
#define HEDDLE_RUNTIME_CUDA_H

#include "heddle/Runtime/Device.h"

namespace heddle {

/// Never empty.
Result<std::vector<DeviceInfo>> listCudaDevices();

/// Works in the GPU's primary context, so it shares memory and streams with
/// other CUDA libraries, and leaves each thread's current context as it was.
Result<std::unique_ptr<Device>> openCudaDevice(int ordinal = 0);

} // namespace heddle

#endif // HEDDLE_RUNTIME_CUDA_H
