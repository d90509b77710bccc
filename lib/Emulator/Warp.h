//===- Warp.h - What an instruction can do to its warp --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_WARP_H
#define HEDDLE_LIB_EMULATOR_WARP_H

#include "Instruction.h"

#include <array>
#include <bit>
#include <span>

namespace heddle::emu {

constexpr unsigned laneCount = 32;
constexpr uint32_t allLanes = UINT32_MAX;

/// One register of every lane. Bits above a value's width are arbitrary, so
/// whoever reads it truncates. A predicate is bit 0.
using Lanes = std::array<uint64_t, laneCount>;

enum class Direction : uint8_t { Read, Write };

struct WarpState;

class Warp {
public:
  Lanes &operator[](Slot slot) { return registers[slot]; }

  /// Calls \p body with each lane that executes the current instruction.
  template <typename Body>
  void forEachLane(Body body) const {
    if (active == allLanes)
      for (unsigned lane = 0; lane < laneCount; ++lane)
        body(lane);
    else
      for (uint32_t rest = active; rest; rest &= rest - 1)
        body(unsigned(std::countr_zero(rest)));
  }

  /// Stops the launch with a report on the current instruction.
  void fail(const std::string &message);
  bool hasFailed() const;

  /// The warp's number in its block.
  unsigned number() const;
  /// The same for a whole launch.
  uint64_t seed() const;

  /// \p bytes at \p address, which must be a multiple of \p alignment, for an
  /// access by \p lane, or by the whole warp if there is none. The sanitizer
  /// sees it. Null once that, or anything else, has failed.
  uint8_t *access(Space space, uint64_t address, unsigned bytes,
                  unsigned alignment, Direction direction,
                  std::optional<unsigned> lane = {});

  /// Counts the banks of one instruction that moves 16-byte rows of matrices,
  /// eight at a time.
  void countMatrixRows(std::span<const uint64_t> sharedAddresses,
                       Direction direction);

  /// The same as `access` for shared memory that `wgmma` reads, until the group
  /// that is open has been committed and waited for.
  const uint8_t *readForWgmma(uint64_t address, unsigned bytes);
  /// Gives registers to that group. Its results may be written at once, since
  /// nothing but another `wgmma` may then touch them.
  void claimForWgmma(std::span<const Slot> accumulators,
                     std::span<const Slot> operands);
  void fenceWgmma();
  void commitWgmma();
  void waitWgmma(unsigned pending);

  /// The lanes that execute the current instruction, and those not yet exited.
  uint32_t active = 0, live = 0;
  std::vector<Lanes> registers;
  /// Each lane's carry or borrow from the last instruction with `.cc`.
  uint32_t carry = 0;
  /// The rest, which only the machine's own instructions need.
  WarpState *state = nullptr;
};

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_WARP_H
