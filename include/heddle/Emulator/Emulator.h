//===- Emulator.h - A device that executes PTX on the CPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_EMULATOR_EMULATOR_H
#define HEDDLE_EMULATOR_EMULATOR_H

#include "heddle/Runtime/Device.h"

#include <map>

namespace heddle {

struct EmulatorOptions {
  /// Decides the order of warps, when asynchronous work completes, and the
  /// order inside WMMA fragments.
  uint64_t seed = 0;
  /// Few, so that small problems wrap rings and persistent loops.
  int64_t processors = 2;
  /// Threads of the host that run blocks; 0 for one on each core.
  unsigned hostThreads = 0;
};

/// Totals over launches. Instructions count once for each warp that runs them.
struct EmulatorCounters {
  /// By class, such as "float", "matrix" or "shared_load".
  std::map<std::string, int64_t> instructions;

  struct Global {
    /// The distinct 32-byte sectors, and bytes, of each instruction's lanes.
    int64_t sectors = 0, bytes = 0;
  } globalLoads, globalStores;

  struct Shared {
    /// The passes through the banks, and those that only conflicts cause.
    int64_t wavefronts = 0, conflicts = 0;
  } sharedLoads, sharedStores;

  EmulatorCounters &operator+=(const EmulatorCounters &other);
};

/// Launches are complete on return. One that the sanitizer stops fails with a
/// report, which starts `file:line:col: error:` if the PTX has line
/// information.
class Emulator : public Device {
public:
  virtual EmulatorCounters counters() const = 0;
};

std::unique_ptr<Emulator> createEmulator(const EmulatorOptions &options = {});

} // namespace heddle

#endif // HEDDLE_EMULATOR_EMULATOR_H
