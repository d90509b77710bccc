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

static constexpr unsigned lineBytes = 128;

/// Sorts \p values, and gives the distinct ones.
static std::span<uint64_t> distinct(std::span<uint64_t> values) {
  std::ranges::sort(values);
  return values.first(std::unique(values.begin(), values.end()) -
                      values.begin());
}

/// The wavefronts of aligned accesses of \p bytes that reach the banks
/// together. Each of the 32 banks gives one word a wavefront, to all who want
/// that word.
static int64_t wavefrontsOf(std::span<uint64_t> addresses, unsigned bytes) {
  constexpr unsigned bankBytes = 4;
  unsigned unit = std::max(bytes, bankBytes);
  for (uint64_t &address : addresses)
    address = uint32_t(address) / unit;
  std::array<int64_t, lineBytes / bankBytes> depths = {};
  for (uint64_t number : distinct(addresses))
    ++depths[number % (lineBytes / unit)];
  return std::ranges::max(depths);
}

/// Copies the \p addresses of \p lanes into \p storage.
static std::span<uint64_t> collect(const Lanes &addresses, uint32_t lanes,
                                   Lanes &storage) {
  size_t count = 0;
  for (; lanes; lanes &= lanes - 1)
    storage[count++] = addresses[std::countr_zero(lanes)];
  return std::span(storage).first(count);
}

/// Sums \p count over those of \p lanes in each run of \p size lanes.
template <typename Count>
static int64_t sumOverRuns(uint32_t lanes, unsigned size, Count count) {
  int64_t sum = 0;
  for (unsigned first = 0; first < laneCount; first += size)
    if (uint32_t run = lanes & allLanes >> (laneCount - size) << first)
      sum += count(run);
  return sum;
}

/// Wide accesses reach the banks by half or quarter warps.
static unsigned lanesTogether(unsigned bytes) {
  return lineBytes / std::max(bytes, 4u);
}

/// As in Nsight Compute, conflicts are the wavefronts beyond one for each such
/// part.
static void addWavefronts(EmulatorCounters::Shared &counts, int64_t wavefronts,
                          unsigned bytes, uint32_t lanes) {
  counts.wavefronts += wavefronts;
  counts.conflicts += std::max<int64_t>(
      0, wavefronts - sumOverRuns(lanes, lanesTogether(bytes),
                                  [](uint32_t) { return 1; }));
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

  bool isRead = direction == Direction::Read;
  EmulatorCounters &counters = machine.counters;
  if (space == Space::Global) {
    EmulatorCounters::Global &counts =
        isRead ? counters.globalLoads : counters.globalStores;
    std::span<uint64_t> starts = distinct(collect(addresses, lanes, storage));
    counts.bytes += starts.size() * bytes;
    for (uint64_t &start : starts)
      start /= 32;
    counts.sectors += distinct(starts).size();
  } else if (space == Space::Shared) {
    // Twice as many lanes go together if they read in pairs.
    unsigned together = lanesTogether(bytes);
    if (isRead && together < laneCount &&
        (isPairedBy(1, addresses, lanes) || isPairedBy(2, addresses, lanes)))
      together *= 2;
    int64_t wavefronts = sumOverRuns(lanes, together, [&](uint32_t run) {
      return wavefrontsOf(collect(addresses, run, storage), bytes);
    });
    addWavefronts(isRead ? counters.sharedLoads : counters.sharedStores,
                  wavefronts, bytes, lanes);
  }
}

void WarpState::countCopy(const Lanes &targets, const Lanes &sources,
                          unsigned bytes, uint32_t readers) {
  countAccess(Space::Global, sources, bytes, Direction::Read, readers);
  // What comes from different lines of global memory is written apart.
  Lanes storage;
  int64_t wavefronts =
      sumOverRuns(warp.active, lanesTogether(bytes), [&](uint32_t run) {
        int64_t sum = 0;
        while (run) {
          uint32_t sameLine = 0;
          for (unsigned lane = 0; lane < laneCount; ++lane)
            if (run >> lane & 1 &&
                sources[lane] / lineBytes ==
                    sources[std::countr_zero(run)] / lineBytes)
              sameLine |= 1u << lane;
          sum += wavefrontsOf(collect(targets, sameLine, storage), bytes);
          run &= ~sameLine;
        }
        return sum;
      });
  addWavefronts(machine.counters.sharedStores, wavefronts, bytes, warp.active);
}

void Warp::countMatrixRows(std::span<const uint64_t> sharedAddresses,
                           Direction direction) {
  EmulatorCounters &counters = state->machine.counters;
  std::array<uint64_t, 8> rows;
  for (size_t first = 0; first + rows.size() <= sharedAddresses.size();
       first += rows.size()) {
    std::ranges::copy(sharedAddresses.subspan(first, rows.size()),
                      rows.begin());
    addWavefronts(direction == Direction::Read ? counters.sharedLoads
                                               : counters.sharedStores,
                  wavefrontsOf(rows, 16), 16, /*lanes=*/0xFF);
  }
}
