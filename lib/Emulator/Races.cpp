//===- Races.cpp - Happens-before for shared memory -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Races.h"

#include <algorithm>

using namespace heddle::emu;
using Means = SharedAccess::Means;

void Clock::see(uint32_t firstAgent, uint32_t lanes, uint32_t time) {
  reserve(firstAgent + std::bit_width(lanes));
  for (; lanes; lanes &= lanes - 1) {
    Entry &entry = entries[firstAgent + std::countr_zero(lanes)];
    entry.seen = std::max(entry.seen, time);
  }
}

void Clock::fence(uint32_t firstAgent, uint32_t lanes, uint32_t time) {
  reserve(firstAgent + laneCount);
  for (Entry &entry : entries)
    entry.fenced = std::max(entry.fenced, entry.seen);
  for (; lanes; lanes &= lanes - 1)
    entries[firstAgent + std::countr_zero(lanes)].fenced = time;
}

void Clock::join(const Clock &other) {
  reserve(other.entries.size());
  for (size_t agent = 0; agent < other.entries.size(); ++agent) {
    entries[agent].seen =
        std::max(entries[agent].seen, other.entries[agent].seen);
    entries[agent].fenced =
        std::max(entries[agent].fenced, other.entries[agent].fenced);
  }
}

template <typename Predicate>
static bool allAgents(const SharedAccess &access, Predicate holds) {
  for (uint32_t lanes = access.lanes; lanes; lanes &= lanes - 1)
    if (!holds(access.firstAgent + std::countr_zero(lanes)))
      return false;
  return true;
}

static bool isOver(const SharedAccess &access, const Observer &observer) {
  return access.time != SharedAccess::inFlight &&
         allAgents(access, [&](uint32_t agent) {
           return agent == observer.self ||
                  observer.clock.hasSeen(agent, access.time);
         });
}

/// Calls \p visit with each word of a range, and the mask of its bytes there.
template <typename Visit>
static void forEachWord(uint64_t offset, unsigned bytes, Visit visit) {
  for (uint64_t end = offset + bytes; offset < end; offset = offset / 4 * 4 + 4)
    visit(offset / 4, uint8_t(((1 << std::min<uint64_t>(end - offset, 4)) - 1)
                                  << offset % 4 &
                              15));
}

std::optional<Hazard> SharedHistory::check(uint64_t offset, unsigned bytes,
                                           const SharedAccess &access,
                                           const Observer &observer) const {
  std::optional<Hazard> hazard;
  bool isAtomic = access.means == Means::Atomic;
  forEachWord(offset, bytes, [&](uint64_t number, uint8_t mask) {
    const Word &word = words[number];
    uint8_t written = 0;
    for (const SharedAccess &write : word.writes) {
      written |= write.bytes;
      if (!(write.bytes & mask) || (isAtomic && write.means == Means::Atomic))
        continue;
      if (!isOver(write, observer))
        hazard = {Hazard::Kind::Race, write};
      else if (access.usesAsyncProxy() && !write.usesAsyncProxy() &&
               !allAgents(write, [&](uint32_t agent) {
                 return observer.clock.hasFenced(agent, write.time);
               }))
        hazard = {Hazard::Kind::MissingFence, write};
    }
    if (!hazard && (access.direction == Direction::Read || isAtomic) &&
        (mask & ~written))
      hazard = {Hazard::Kind::Uninitialized, access};
    if (access.direction == Direction::Write)
      for (const SharedAccess &read : word.reads)
        if ((read.bytes & mask) && !isOver(read, observer))
          hazard = {Hazard::Kind::Race, read};
  });
  return hazard;
}

/// Adds \p access to \p earlier, merged with one by the same warp if it can be.
static void remember(std::vector<SharedAccess> &earlier,
                     const SharedAccess &access, const Observer &observer) {
  for (SharedAccess &other : earlier) {
    if (other.firstAgent != access.firstAgent || other.bytes != access.bytes ||
        other.means != access.means)
      continue;
    if (other.time == access.time) {
      other.lanes |= access.lanes;
      return;
    }
    if (!(other.lanes & ~access.lanes) || isOver(other, observer)) {
      other = access;
      return;
    }
  }
  earlier.push_back(access);
}

void SharedHistory::record(uint64_t offset, unsigned bytes, SharedAccess access,
                           const Observer &observer) {
  forEachWord(offset, bytes, [&](uint64_t number, uint8_t mask) {
    Word &word = words[number];
    access.bytes = mask;
    // Atomics do not order each other, so none of them hides another.
    if (access.direction == Direction::Write && access.means != Means::Atomic)
      for (std::vector<SharedAccess> *earlier : {&word.writes, &word.reads}) {
        for (SharedAccess &other : *earlier)
          other.bytes &= ~mask;
        std::erase_if(*earlier,
                      [](const SharedAccess &other) { return !other.bytes; });
      }
    remember(access.direction == Direction::Write ? word.writes : word.reads,
             access, observer);
  });
}

void SharedHistory::land(uint64_t offset, unsigned bytes, uint32_t time) {
  forEachWord(offset, bytes, [&](uint64_t number, uint8_t mask) {
    for (SharedAccess &write : words[number].writes)
      if (write.bytes & mask)
        write.time = time;
  });
}
