//===- Races.h - Happens-before for shared memory -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every thread is an agent, and so is each source of asynchronous accesses: a
// warp's `wgmma`, its bulk stores, and the copies that signal one mbarrier. An
// access is stamped with its agent's time, and a clock says up to what time
// each agent's accesses are known to be over. Barriers pass clocks on. So a
// race is found from the synchronisation alone, whatever order the warps ran
// in.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_RACES_H
#define HEDDLE_LIB_EMULATOR_RACES_H

#include "Warp.h"

namespace heddle::emu {

class Clock {
public:
  bool hasSeen(uint32_t agent, uint32_t time) const {
    return agent < entries.size() && entries[agent].seen >= time;
  }
  /// Whether a proxy fence has followed, so that TMA and `wgmma` see it too.
  bool hasFenced(uint32_t agent, uint32_t time) const {
    return agent < entries.size() && entries[agent].fenced >= time;
  }

  /// For the agents `firstAgent + lane`.
  void see(uint32_t firstAgent, uint32_t lanes, uint32_t time);
  /// A proxy fence covers all that has been seen, and its own threads' past.
  void fence(uint32_t firstAgent, uint32_t lanes, uint32_t time);
  void join(const Clock &other);

private:
  struct Entry {
    uint32_t seen = 0, fenced = 0;
  };
  void reserve(size_t agents) {
    entries.resize(std::max(agents, entries.size()));
  }

  std::vector<Entry> entries;
};

struct SharedAccess {
  enum class Means : uint8_t { Thread, Atomic, CopyAsync, Tma, Wgmma };
  /// The time of a `cp.async` that has not been waited for.
  static constexpr uint32_t inFlight = UINT32_MAX;

  bool usesAsyncProxy() const { return means >= Means::Tma; }

  const Statement *statement;
  /// The agents are `firstAgent + lane` for each of `lanes`.
  uint32_t firstAgent, lanes, time;
  /// The warp that issued it, for reports.
  uint8_t warp;
  Direction direction;
  Means means;
  /// The bytes that it touched, of the word that keeps it.
  uint8_t bytes = 0;
};

/// What the issuer of an access knows.
struct Observer {
  const Clock &clock;
  /// The agent of the issuing thread, whose own past is over; none for a warp.
  std::optional<uint32_t> self;
};

struct Hazard {
  enum class Kind : uint8_t { Uninitialized, Race, MissingFence };
  Kind kind;
  SharedAccess earlier;
};

/// The last writes to each byte of a block's shared memory, and the reads
/// since.
class SharedHistory {
public:
  explicit SharedHistory(uint64_t bytes) : words((bytes + 3) / 4) {}

  std::optional<Hazard> check(uint64_t offset, unsigned bytes,
                              const SharedAccess &access,
                              const Observer &observer) const;
  void record(uint64_t offset, unsigned bytes, SharedAccess access,
              const Observer &observer);
  /// Turns a `cp.async` into a write by its thread at \p time.
  void land(uint64_t offset, unsigned bytes, uint32_t time);

private:
  struct Word {
    std::vector<SharedAccess> writes, reads;
  };
  std::vector<Word> words;
};

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_RACES_H
