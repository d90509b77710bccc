//===- Kernel.h - A kernel that gains variants as it is called ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_KERNEL_H
#define HEDDLE_RUNTIME_KERNEL_H

#include "heddle/Runtime/Device.h"
#include "heddle/heddle.h"

namespace heddle {

/// Turns PTX into machine code for the device that asks. It is empty for a
/// device that executes PTX itself.
struct Assembler {
  /// All that the machine code depends on besides the PTX.
  std::string identity;
  std::function<Result<std::string>(const std::string &ptx)> assemble;
};

/// Assembles with the driver of \p gpu, which openCudaDevice gave.
Assembler assemblerOfGpu(const Device &gpu);

class Emulator;

/// Where a call runs.
struct Site {
  Device &device;
  const Assembler &assembler;
  Stream *stream = nullptr;
  /// The device again, if it is the emulator.
  const Emulator *emulator = nullptr;
};

struct TuningOptions {
  double seconds = 10;
  /// Is called often, with news for the user or with an empty line. False ends
  /// the search.
  std::function<bool(const std::string &line)> progress;
};

struct Winner {
  /// A whole `schedule` block.
  std::string schedule;
  /// Whether it says only what the source does.
  bool isUntuned = true;
};

/// Where a kernel's code comes from: a compiler, or a list that was compiled
/// ahead of time. Any thread may call it, but only one at a time.
class VariantSource {
public:
  virtual ~VariantSource() = default;

  virtual const Signature &signature() const = 0;

  /// The best variant for \p call, which is valid, on \p device. Its guard
  /// admits the call. Calls of one class get the same object, so it is loaded
  /// only once.
  virtual Result<std::shared_ptr<const Variant>>
  variantFor(const Call &call, const DeviceInfo &device,
             const Assembler &assembler) = 0;

  /// Finds and records the best schedule for \p call. It is slow, so other
  /// methods may run meanwhile.
  virtual Result<Winner> tune(const Call &call, const Site &site,
                              const TuningOptions &options) const {
    return makeError("'", signature().name,
                     "' was compiled ahead of time, so it cannot be tuned");
  }
  /// Gives \p winner to the calls of that class from now on.
  virtual void adopt(const Call &call, const DeviceInfo &device,
                     const Winner &winner) {}
};

/// For the C API's functions.
heddle_kernel *createKernel(std::unique_ptr<VariantSource> source);
heddle_error *createError(Error error);

/// Runs \p body, which gives a Status, and lets no exception out of C.
template <typename Body>
heddle_error *guarded(Body body) {
  try {
    Status status = body();
    return status ? nullptr : createError(status.error());
  } catch (const std::exception &exception) {
    return createError({exception.what()});
  }
}

} // namespace heddle

#endif // HEDDLE_RUNTIME_KERNEL_H
