//===- Machine.h - A cluster of blocks as it runs -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_MACHINE_H
#define HEDDLE_LIB_EMULATOR_MACHINE_H

#include "Memory.h"
#include "Races.h"
#include "heddle/Emulator/Emulator.h"

#include <algorithm>
#include <random>
#include <utility>

namespace heddle::emu {

/// An entry function, decoded.
struct Kernel {
  const Entry *entry;
  std::vector<Instruction> instructions;
};

Result<Kernel> decode(const Entry &entry);

/// What all the clusters of one launch share.
struct LaunchContext {
  const Kernel &kernel;
  const GlobalMemory &memory;
  Allocation *moduleData, *parameters;
  int64_t blocks;
  unsigned threads, clusterSize;
  uint64_t dynamicSharedBytes;
  EmulatorOptions options;
};

/// One use of a barrier.
struct Rendezvous {
  unsigned arrived = 0;
  /// In threads; 0 for all that have not exited.
  unsigned expected = 0;
  bool isOver = false;
  Clock clock;
  /// The threads whose predicate for `bar.red` was false, and true.
  std::array<unsigned, 2> votes = {};
};

struct Mbarrier {
  /// Ends the phase if nothing more is due.
  void advance();

  uint32_t agent = 0;
  int64_t arrivals = 0, pendingArrivals = 0, pendingBytes = 0;
  uint32_t phase = 0;
  /// What the arrivals so far, and those of finished phases, have published.
  Clock gathering, published;
};

struct Block {
  int64_t number;
  unsigned rank;
  /// From `firstSharedAddress` on.
  std::vector<uint8_t> shared;
  SharedHistory history;
  std::array<std::shared_ptr<Rendezvous>, 16> barriers;
  std::map<uint64_t, Mbarrier> mbarriers;
  unsigned liveWarps = 0;
};

/// Shared addresses name another block of the cluster by these bits, which hold
/// one more than its rank; 0 is the block itself.
constexpr unsigned rankShift = 24;

struct SharedPlace {
  uint8_t *data() const { return &block->shared[offset]; }

  Block *block;
  uint64_t offset;
};

/// Lanes of a warp that are at one instruction.
struct Strand {
  size_t next = 0;
  uint32_t lanes = 0;
  /// If set, the strand is blocked until this returns true.
  std::function<bool()> tryResume;
  std::function<std::string()> describeWait;
  const Statement *blockedAt = nullptr;
};

/// Asynchronous work that is committed, and waited for, in numbered groups.
struct GroupCounter {
  uint32_t open() const { return committed + 1; }

  uint32_t agent = 0, committed = 0, completed = 0;
};

struct PendingCopy {
  SharedPlace place;
  unsigned bytes, lane;
  uint32_t group;
  std::array<uint8_t, 16> data;
};

class Machine;

struct WarpState {
  /// Blocks the current strand, which goes on after the instruction.
  void wait(std::function<bool()> tryResume,
            std::function<std::string()> describe);
  /// Sends the active lanes to instruction \p target.
  void jump(size_t target);
  void exit();

  /// Ends the present for \p lanes, and tells \p to of their past.
  void publish(uint32_t lanes, Clock &to);
  void waitForGroups(GroupCounter &groups, unsigned pending);

  /// Checks bounds and alignment, but not races.
  std::optional<SharedPlace> findShared(uint64_t address, unsigned bytes,
                                        unsigned alignment,
                                        Direction direction);
  /// An access by the warp's own threads, at their present time.
  SharedAccess stamp(Direction direction, std::optional<unsigned> lane) const;
  /// An access by an asynchronous \p agent, for the current instruction.
  SharedAccess stamp(Direction direction, SharedAccess::Means means,
                     uint32_t agent, uint32_t agentTime) const;
  /// Reports any hazard of \p access, issued by \p lane or by the whole warp.
  bool check(SharedPlace place, unsigned bytes, const SharedAccess &access,
             std::optional<unsigned> lane);
  /// The same, and remembers the access.
  bool touch(SharedPlace place, unsigned bytes, const SharedAccess &access,
             std::optional<unsigned> lane);
  /// Null, after a report, unless an mbarrier is at \p address for \p lane.
  Mbarrier *findMbarrier(Space space, uint64_t address, unsigned lane,
                         bool isForTma = false);

  /// Counts sectors or banks for the active lanes of one instruction.
  void countAccess(Space space, const Lanes &addresses, unsigned bytes,
                   Direction direction, uint32_t lanes);
  /// The same for `cp.async`, in which only \p readers read their source.
  void countCopy(const Lanes &targets, const Lanes &sources, unsigned bytes,
                 uint32_t readers);

  Machine &machine;
  Block &block;
  unsigned number;
  Warp warp;
  std::vector<Strand> strands;
  /// The strand that runs, and the statement that it is at.
  size_t current = 0;
  const Statement *statement = nullptr;
  std::vector<std::unique_ptr<Allocation>> locals;

  uint32_t firstAgent = 0, time = 1;
  Clock clock;
  std::vector<PendingCopy> copies;
  std::array<uint32_t, laneCount> committedCopies = {};
  GroupCounter wgmma, bulkStores;
  bool hasFencedWgmma = false, hasFencedMbarriers = false;
  /// For each slot, the last group of `wgmma` that uses it.
  std::vector<uint32_t> claims;
  std::shared_ptr<Rendezvous> clusterArrival;
};

class Machine {
public:
  Machine(const LaunchContext &launch, int64_t cluster);

  Status run();
  void addCountersTo(EmulatorCounters &total) const;

  uint32_t addAgents(uint32_t count) {
    return std::exchange(agents, agents + count);
  }
  /// Runs \p completion now, or at some time before the machine would stall.
  void schedule(std::function<void()> completion);
  bool flipCoin() { return random() & 1; }
  /// Keeps the first report. \p statement may be null.
  void fail(const Statement *statement, const std::string &message);

  const LaunchContext &launch;
  std::vector<Block> blocks;
  std::shared_ptr<Rendezvous> clusterBarrier;
  EmulatorCounters counters;
  std::optional<Error> failure;

private:
  void initialize(WarpState &state);
  /// Returns whether the warp did anything.
  bool runWarp(WarpState &state);
  bool selectStrand(WarpState &state);
  void step(WarpState &state);
  void completeDueWork(bool isStalled);
  void reportDeadlock();

  std::vector<std::unique_ptr<WarpState>> warps;
  std::mt19937_64 random;
  uint32_t agents = 0;
  uint64_t turn = 0;
  std::multimap<uint64_t, std::function<void()>> completions;
  std::array<int64_t, categoryCount> executed = {};
};

/// Such as "`ld.shared.b32` (PTX line 12, from f.hed:3:5)".
std::string describe(const Statement &statement);

/// The value of an address operand for \p lane.
inline uint64_t addressOf(Warp &warp, const Operand &operand, unsigned lane) {
  return warp[operand.slots.front()][lane] + operand.number;
}

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_MACHINE_H
