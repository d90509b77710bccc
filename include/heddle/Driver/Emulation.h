//===- Emulation.h - Runs a call on the emulator --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_EMULATION_H
#define HEDDLE_DRIVER_EMULATION_H

#include "heddle/Driver/Runner.h"
#include "heddle/Emulator/Emulator.h"

#include "llvm/Support/JSON.h"

namespace heddle {

/// Gives each run an emulator of its own, with the next seed. A report of the
/// sanitizer is the run's error, and quotes its line of the file.
class EmulatorRunner final : public Runner {
public:
  EmulatorRunner(const KernelFile &file, Plan plan, const Arguments &arguments,
                 uint64_t seed)
      : file(file), plan(std::move(plan)), arguments(arguments), seed(seed) {}

  Result<Outputs> run() override;

  /// Of the last run.
  const EmulatorCounters &counters() const { return lastCounters; }

private:
  const KernelFile &file;
  Plan plan;
  const Arguments &arguments;
  uint64_t seed;
  EmulatorCounters lastCounters;
};

llvm::json::Object jsonCounters(const EmulatorCounters &counters);
/// Several lines, all ended.
std::string formatCounters(const EmulatorCounters &counters);

} // namespace heddle

#endif // HEDDLE_DRIVER_EMULATION_H
