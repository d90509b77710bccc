//===- Sanitizer.cpp - Checking each access of a warp ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <algorithm>
#include <cstring>

using namespace heddle;
using namespace heddle::emu;
using Means = SharedAccess::Means;

void Warp::fail(const std::string &message) {
  state->machine.fail(state->statement,
                      concat(message, "\n  at ", describe(*state->statement),
                             " in warp ", state->number, " of block ",
                             state->block.number, " of ",
                             state->machine.launch.kernel.entry->name));
}

bool Warp::hasFailed() const { return state->machine.failure.has_value(); }

unsigned Warp::number() const { return state->number; }

uint64_t Warp::seed() const { return state->machine.launch.options.seed; }

static std::string describeAccess(Space space, unsigned bytes,
                                  Direction direction) {
  static constexpr const char *spaces[] = {"generic", "global",    "shared",
                                           "local",   "parameter", "constant"};
  return concat(direction == Direction::Read ? "read of " : "write of ", bytes,
                " bytes of ", spaces[size_t(space)], " memory");
}

static bool checkAlignment(Warp &warp, Space space, uint64_t address,
                           unsigned bytes, unsigned alignment,
                           Direction direction) {
  if (address % alignment == 0)
    return true;
  warp.fail(concat("misaligned ", describeAccess(space, bytes, direction),
                   ": its address is ", address % alignment,
                   " past a multiple of ", alignment));
  return false;
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

std::optional<SharedPlace> WarpState::findShared(uint64_t address,
                                                 unsigned bytes,
                                                 unsigned alignment,
                                                 Direction direction) {
  uint32_t rank = uint32_t(address) >> rankShift;
  int64_t offset =
      int64_t(address % (1 << rankShift)) - int64_t(firstSharedAddress);
  Block *owner = !rank                           ? &block
                 : rank <= machine.blocks.size() ? &machine.blocks[rank - 1]
                                                 : nullptr;
  if (!owner || offset < 0 || offset + bytes > std::ssize(owner->shared)) {
    warp.fail(concat(
        "out-of-bounds ", describeAccess(Space::Shared, bytes, direction),
        ", at offset ", owner ? offset : int32_t(address - firstSharedAddress),
        " of ", block.shared.size(), " bytes"));
    return std::nullopt;
  }
  if (!owner->liveWarps)
    warp.fail(concat(describeAccess(Space::Shared, bytes, direction),
                     " of block ", owner->number, ", which has exited"));
  if (warp.hasFailed() || !checkAlignment(warp, Space::Shared, address, bytes,
                                          alignment, direction))
    return std::nullopt;
  return SharedPlace{owner, uint64_t(offset)};
}

SharedAccess WarpState::stamp(Direction direction,
                              std::optional<unsigned> lane) const {
  return {statement,    firstAgent,      lane ? 1u << *lane : warp.active,
          time,         uint8_t(number), direction,
          Means::Thread};
}

SharedAccess WarpState::stamp(Direction direction, Means means, uint32_t agent,
                              uint32_t agentTime) const {
  return {statement, agent, 1, agentTime, uint8_t(number), direction, means};
}

static std::string explain(const Hazard &hazard, const std::string &access) {
  const SharedAccess &earlier = hazard.earlier;
  if (hazard.kind == Hazard::Kind::Uninitialized)
    return "uninitialised " + access;
  bool isWrite = earlier.direction == Direction::Write;
  std::string other =
      concat(isWrite ? "written" : "read", " by ", describe(*earlier.statement),
             " in warp ", earlier.warp);
  if (hazard.kind == Hazard::Kind::MissingFence)
    return concat("missing proxy fence: ", access,
                  " needs fence.proxy.async after it was ", other);
  if (earlier.time == SharedAccess::inFlight ||
      (earlier.usesAsyncProxy() && isWrite))
    return concat("use of an asynchronous copy before its wait: ", access,
                  " that is being ", other);
  if (earlier.usesAsyncProxy())
    return concat("race with an asynchronous read before its wait: ", access,
                  " that is being ", other);
  return concat("race: ", access, " has no barrier since it was ", other);
}

static Observer observerOf(const WarpState &state,
                           std::optional<unsigned> lane) {
  return {state.clock,
          lane ? std::optional(state.firstAgent + *lane) : std::nullopt};
}

bool WarpState::check(SharedPlace place, unsigned bytes,
                      const SharedAccess &access,
                      std::optional<unsigned> lane) {
  std::optional<Hazard> hazard = place.block->history.check(
      place.offset, bytes, access, observerOf(*this, lane));
  if (hazard)
    warp.fail(explain(
        *hazard, concat(describeAccess(Space::Shared, bytes, access.direction),
                        " at offset ", place.offset)));
  return !hazard;
}

bool WarpState::touch(SharedPlace place, unsigned bytes,
                      const SharedAccess &access,
                      std::optional<unsigned> lane) {
  if (!check(place, bytes, access, lane))
    return false;
  place.block->history.record(place.offset, bytes, access,
                              observerOf(*this, lane));
  return true;
}

Mbarrier *WarpState::findMbarrier(Space space, uint64_t address, unsigned lane,
                                  bool isForTma) {
  if (space == Space::Generic && spaceOf(address) != Space::Shared)
    warp.fail("an mbarrier must be in shared memory");
  std::optional<SharedPlace> place = findShared(address, 8, 8, Direction::Read);
  if (!place)
    return nullptr;
  auto found = place->block->mbarriers.find(place->offset);
  if (found == place->block->mbarriers.end() || !found->second.arrivals) {
    warp.fail(concat("uninitialised mbarrier at offset ", place->offset));
    return nullptr;
  }
  // Its initialisation is a write like any other.
  SharedAccess use = stamp(Direction::Read, lane);
  use.means = isForTma ? Means::Tma : Means::Thread;
  return check(*place, 8, use, lane) ? &found->second : nullptr;
}

void WarpState::publish(uint32_t lanes, Clock &to) {
  to.join(clock);
  to.see(firstAgent, lanes, time++);
}

void WarpState::waitForGroups(GroupCounter &groups, unsigned pending) {
  groups.completed = std::max(
      groups.completed, groups.committed - std::min(groups.committed, pending));
  clock.see(groups.agent, 1, groups.completed);
}

//===----------------------------------------------------------------------===//
// Any memory
//===----------------------------------------------------------------------===//

uint8_t *Warp::access(Space space, uint64_t address, unsigned bytes,
                      unsigned alignment, Direction direction,
                      std::optional<unsigned> lane) {
  if (space == Space::Generic)
    space = spaceOf(address);
  if (space == Space::Shared) {
    std::optional<SharedPlace> place =
        state->findShared(address, bytes, alignment, direction);
    return place && state->touch(*place, bytes, state->stamp(direction, lane),
                                 lane)
               ? place->data()
               : nullptr;
  }

  const LaunchContext &launch = state->machine.launch;
  Allocation *allocation = launch.moduleData;
  int64_t offset = int32_t(address);
  if (space == Space::Global) {
    offset = splitAddress(address).second;
    if (address - offset != moduleDataAddress)
      allocation = launch.memory.find(address);
  } else if (space == Space::Local) {
    allocation =
        state->locals.empty() ? nullptr : state->locals[lane.value_or(0)].get();
  } else if (space == Space::Param) {
    allocation = launch.parameters;
  }
  Result<uint8_t *> data = locate(allocation, offset, bytes);
  if (!data)
    fail(concat("out-of-bounds ", describeAccess(space, bytes, direction), ", ",
                data.error().message));
  if (hasFailed() ||
      !checkAlignment(*this, space, address, bytes, alignment, direction))
    return nullptr;

  uint8_t *written = allocation->written.get() + offset;
  if (direction == Direction::Write &&
      (space == Space::Param || space == Space::Const))
    fail(describeAccess(space, bytes, direction) + ", which is read-only");
  else if (direction == Direction::Write)
    std::memset(written, 1, bytes);
  else if (std::find(written, written + bytes, 0) != written + bytes)
    fail(concat("uninitialised ", describeAccess(space, bytes, direction),
                ", at offset ", offset, " of an allocation of ",
                allocation->size, " bytes"));
  return hasFailed() ? nullptr : *data;
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

const uint8_t *Warp::readForWgmma(uint64_t address, unsigned bytes) {
  std::optional<SharedPlace> place =
      state->findShared(address, bytes, bytes, Direction::Read);
  SharedAccess read = state->stamp(Direction::Read, Means::Wgmma,
                                   state->wgmma.agent, state->wgmma.open());
  return place && state->touch(*place, bytes, read, std::nullopt)
             ? place->data()
             : nullptr;
}

void Warp::claimForWgmma(std::span<const Slot> accumulators,
                         std::span<const Slot> operands) {
  if (!state->hasFencedWgmma)
    return fail("a warp's first wgmma needs wgmma.fence before it");
  for (std::span<const Slot> slots : {accumulators, operands})
    for (Slot slot : slots)
      state->claims[slot] = state->wgmma.open();
}

void Warp::fenceWgmma() { state->hasFencedWgmma = true; }

void Warp::commitWgmma() { ++state->wgmma.committed; }

void Warp::waitWgmma(unsigned pending) {
  state->waitForGroups(state->wgmma, pending);
}
