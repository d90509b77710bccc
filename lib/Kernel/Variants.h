//===- Variants.h - The variants that a kernel has met --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_VARIANTS_H
#define HEDDLE_LIB_KERNEL_VARIANTS_H

#include "heddle/Runtime/Kernel.h"

#include <atomic>
#include <mutex>
#include <set>

namespace heddle {

class CudaDevice;

/// Lets any thread ask a VariantSource, and keeps its answers alive.
class Variants {
public:
  explicit Variants(std::unique_ptr<VariantSource> source)
      : signature(source->signature()), source(std::move(source)) {}

  /// A variant that admits \p call, and that \p device can run.
  Result<const Variant *> choose(const Call &call, const Device &device,
                                 const Assembler &assembler);
  /// Gives the winner, which `choose` uses from then on.
  Result<std::string> tune(const Call &call, const Site &site,
                           const TuningOptions &options);
  size_t count() const { return seenCount; }

  const Signature &signature;

private:
  std::unique_ptr<VariantSource> source;
  std::mutex mutex;
  std::set<std::shared_ptr<const Variant>> seen;
  /// Can be read while a variant compiles.
  std::atomic<size_t> seenCount = 0;
};

/// Assembles with the driver.
Assembler assemblerOf(const CudaDevice &device);

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_VARIANTS_H
