//===- Counters.cpp - Sectors and bank conflicts --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::emu;

EmulatorCounters &EmulatorCounters::operator+=(const EmulatorCounters &other) {
  for (const auto &[name, count] : other.instructions)
    instructions[name] += count;
  for (auto field :
       {&EmulatorCounters::globalLoads, &EmulatorCounters::globalStores}) {
    (this->*field).sectors += (other.*field).sectors;
    (this->*field).bytes += (other.*field).bytes;
  }
  for (auto field :
       {&EmulatorCounters::sharedLoads, &EmulatorCounters::sharedStores}) {
    (this->*field).wavefronts += (other.*field).wavefronts;
    (this->*field).conflicts += (other.*field).conflicts;
  }
  return *this;
}

/// Sorts \p values, and gives the distinct ones.
static std::span<uint64_t> distinct(std::span<uint64_t> values) {
  std::ranges::sort(values);
  return values.first(std::unique(values.begin(), values.end()) -
                      values.begin());
}

/// Counts aligned accesses of \p bytes that the banks are asked for together.
/// Each of the 32 banks gives one word a wavefront, to all who want that word.
static void countBanks(std::span<uint64_t> addresses, unsigned bytes,
                       EmulatorCounters::Shared &counts) {
  constexpr unsigned bankBytes = 4, rowBytes = 128;
  unsigned unit = std::max(bytes, bankBytes);
  for (uint64_t &address : addresses)
    address = uint32_t(address) / unit;
  std::array<int64_t, rowBytes / bankBytes> depths = {};
  for (uint64_t number : distinct(addresses))
    ++depths[number % (rowBytes / unit)];
  int64_t wavefronts = std::ranges::max(depths);
  counts.wavefronts += wavefronts;
  counts.conflicts += std::max<int64_t>(wavefronts - 1, 0);
}

/// Whether lanes that differ only in \p bit always ask for the same address.
static bool isPairedBy(unsigned bit, const Lanes &addresses, uint32_t lanes) {
  for (unsigned lane = 0; lane < laneCount; ++lane)
    if ((lanes >> lane & lanes >> (lane ^ bit) & 1) &&
        uint32_t(addresses[lane]) != uint32_t(addresses[lane ^ bit]))
      return false;
  return true;
}

void WarpState::countAccess(Space space, const Lanes &addresses, unsigned bytes,
                            Direction direction, uint32_t lanes) {
  if (!lanes)
    return;
  if (space == Space::Generic)
    space = spaceOf(addresses[std::countr_zero(lanes)]);
  Lanes storage;
  auto collect = [&](uint32_t some) {
    size_t count = 0;
    for (; some; some &= some - 1)
      storage[count++] = addresses[std::countr_zero(some)];
    return std::span(storage).first(count);
  };

  bool isRead = direction == Direction::Read;
  EmulatorCounters &counters = machine.counters;
  if (space == Space::Global) {
    EmulatorCounters::Global &counts =
        isRead ? counters.globalLoads : counters.globalStores;
    std::span<uint64_t> starts = distinct(collect(lanes));
    counts.bytes += starts.size() * bytes;
    for (uint64_t &start : starts)
      start /= 32;
    counts.sectors += distinct(starts).size();
  } else if (space == Space::Shared) {
    // Wide accesses go by half or quarter warps; twice as many lanes if they
    // read in pairs.
    unsigned together = 128 / std::max(bytes, 4u);
    if (isRead && together < laneCount &&
        (isPairedBy(1, addresses, lanes) || isPairedBy(2, addresses, lanes)))
      together *= 2;
    for (unsigned first = 0; first < laneCount; first += together)
      countBanks(collect(lanes & allLanes >> (laneCount - together) << first),
                 bytes, isRead ? counters.sharedLoads : counters.sharedStores);
  }
}

void Warp::countMatrixRows(std::span<const uint64_t> sharedAddresses,
                           Direction direction) {
  EmulatorCounters &counters = state->machine.counters;
  std::array<uint64_t, 8> rows;
  for (size_t first = 0; first + rows.size() <= sharedAddresses.size();
       first += rows.size()) {
    std::ranges::copy(sharedAddresses.subspan(first, rows.size()),
                      rows.begin());
    countBanks(rows, 16,
               direction == Direction::Read ? counters.sharedLoads
                                            : counters.sharedStores);
  }
}
