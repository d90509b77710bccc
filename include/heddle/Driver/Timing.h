//===- Timing.h - Measures work on a device -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_TIMING_H
#define HEDDLE_DRIVER_TIMING_H

#include "heddle/Runtime/Device.h"

#include "llvm/ADT/ArrayRef.h"

namespace heddle {

/// In seconds.
struct Timing {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  unsigned rounds = 0;
};

/// Each round holds events until the end, so there is a limit.
constexpr unsigned maxTimedRounds = 100'000;

/// Queues some work on the stream that is being timed, without waiting.
using Contender = std::function<Status()>;

/// Times each contender with device events, after a warm-up. They take turns,
/// so that they see the same clock speeds, and each starts with the L2 cache
/// flushed. With \p rounds 0, there are as many as fit in a quarter of a
/// second, from 3 to 100.
Result<std::vector<Timing>> timeInTurns(Device &device, Stream *stream,
                                        llvm::ArrayRef<Contender> contenders,
                                        unsigned rounds);

} // namespace heddle

#endif // HEDDLE_DRIVER_TIMING_H
