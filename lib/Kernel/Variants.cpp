//===- Variants.cpp - The variants that a kernel has met ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "Binding.h"
#include "CudaDevice.h"

#include <dlfcn.h>
#include <filesystem>

using namespace heddle;

Result<const Variant *> Variants::choose(const Call &call, const Device &device,
                                         const Assembler &assembler) {
  std::scoped_lock lock(mutex);
  auto variant = source->variantFor(call, device.info(), assembler);
  if (!variant)
    return variant.error();
  seen.insert(*variant);
  seenCount = seen.size();
  if (Status status = checkFit(**variant, device.info()); !status)
    return status.error();
  // A recipe never looks at the guard, so this is the last chance to.
  if (Status status = admits((*variant)->guard, signature, call); !status)
    return makeError("the variant of '", signature.name,
                     "' does not serve this call: ", status.error().message);
  return variant->get();
}

Result<std::string> Variants::tune(const Call &call, const Site &site,
                                   const TuningOptions &options) {
  Result<Winner> winner = source->tune(call, site, options);
  if (!winner)
    return winner.error();
  std::scoped_lock lock(mutex);
  source->adopt(call, site.device.info(), *winner);
  return winner->schedule;
}

/// Such as "libcuda.so.580.65.06". Many releases share one CUDA version.
static std::string nameRelease(const CudaDriver &driver) {
  Dl_info library = {};
  if (!dladdr(reinterpret_cast<void *>(driver.init.address), &library))
    return {};
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).filename();
}

Assembler heddle::assemblerOf(const CudaDevice &device) {
  const DeviceInfo &info = device.info();
  return {concat(info.driver, ", ", nameRelease(device.driver), ", ", info.name,
                 ", ", info.architecture()),
          [&device](const std::string &ptx) -> Result<std::string> {
            return device.assemble(ptx);
          }};
}

Assembler heddle::assemblerOfGpu(const Device &gpu) {
  return assemblerOf(static_cast<const CudaDevice &>(gpu));
}
