//===- HostLauncher.h - Launches on tensors in host memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_HOSTLAUNCHER_H
#define HEDDLE_LIB_KERNEL_HOSTLAUNCHER_H

#include "Arguments.h"
#include "Variants.h"
#include "heddle/Runtime/Executor.h"

namespace heddle {

/// Copies the tensors to a GPU or the emulator, runs, and copies them back.
class HostLauncher {
public:
  explicit HostLauncher(Variants &variants) : variants(variants) {}

  /// The \p arguments have been checked. A failed run changes none of them.
  Status launch(Arguments arguments);
  Result<std::string> tune(Arguments arguments, const TuningOptions &options);

private:
  Status run(Device &device, const Variant &variant, const Call &call);

  Variants &variants;
  /// Held through a run, so that a subscript error goes to its own caller.
  std::mutex mutex;
  std::map<std::pair<Device *, const Variant *>, Executor> executors;
};

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_HOSTLAUNCHER_H
