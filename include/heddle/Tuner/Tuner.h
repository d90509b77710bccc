//===- Tuner.h - The search for the fastest schedule ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TUNER_TUNER_H
#define HEDDLE_TUNER_TUNER_H

#include "heddle/Compiler/Compiler.h"
#include "heddle/Runtime/Kernel.h"

namespace heddle {

struct Trial {
  std::string schedule;
  /// Seconds with a cold L2 cache, or the emulator's count of instructions.
  double cost = 0;
  /// Why it was dropped, if it was.
  std::string fault;
};

struct Tuning {
  Winner winner;
  /// Of the winner and of the untuned kernel, when they took turns.
  double cost = 0, untunedCost = 0;
  /// The untuned kernel is the first.
  std::vector<Trial> trials;
};

/// Tries schedules for \p request on \p call, whose tensors are on the device
/// and are only read. \p incumbent, an earlier winner, is tried however soon
/// the search ends, unless it is empty.
Result<Tuning> tune(const CompileRequest &request, const Call &call,
                    const Site &site, const TuningOptions &options,
                    const std::string &incumbent);

} // namespace heddle

#endif // HEDDLE_TUNER_TUNER_H
