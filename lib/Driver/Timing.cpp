//===- Timing.cpp - Measures work on a device -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Timing.h"

#include <algorithm>

using namespace heddle;

static constexpr double budgetSeconds = 0.25;
static constexpr double fewestRounds = 3;
static constexpr double mostRounds = 100;
/// The flush writes this many times the size of the cache.
static constexpr int64_t flushFactor = 4;
static constexpr int headStartFlushes = 8;

static Timing summarise(std::vector<double> samples) {
  std::ranges::sort(samples);
  size_t count = samples.size();
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples.front(),
          samples.back(), static_cast<unsigned>(count)};
}

namespace {
struct Stopwatch {
  Result<std::vector<Timing>> measure(unsigned rounds) const;
  Status flush() const {
    return device.fill(flushBuffer, 0, flushBytes, stream);
  }
  Status enqueueTurn(const Contender &contender, Event *start,
                     Event *end) const;

  Device &device;
  Stream *stream;
  llvm::ArrayRef<Contender> contenders;
  void *flushBuffer;
  int64_t flushBytes;
};
} // namespace

Status Stopwatch::enqueueTurn(const Contender &contender, Event *start,
                              Event *end) const {
  Status status = flush();
  if (status)
    status = device.record(start, stream);
  if (status)
    status = contender();
  return status ? device.record(end, stream) : status;
}

Result<std::vector<Timing>> Stopwatch::measure(unsigned rounds) const {
  size_t turns = rounds * contenders.size();
  std::vector<Owned<Event>> events;
  while (events.size() < 2 * turns) {
    Result<Owned<Event>> event = device.createEvent();
    if (!event)
      return event.error();
    events.push_back(std::move(*event));
  }

  // The host waits only at the end, and flushes take the device longer than a
  // turn takes to queue. So the device never idles between a turn's events.
  Status status;
  for (int i = 0; status && i < headStartFlushes; ++i)
    status = flush();
  for (size_t turn = 0; status && turn < turns; ++turn)
    status = enqueueTurn(contenders[turn % contenders.size()],
                         events[2 * turn].get(), events[2 * turn + 1].get());
  if (status)
    status = device.synchronize(stream);
  if (!status)
    return status.error();

  std::vector<std::vector<double>> samples(contenders.size());
  for (size_t turn = 0; turn < turns; ++turn) {
    Result<double> seconds = device.secondsBetween(events[2 * turn].get(),
                                                   events[2 * turn + 1].get());
    if (!seconds)
      return seconds.error();
    samples[turn % contenders.size()].push_back(*seconds);
  }
  std::vector<Timing> timings(samples.size());
  std::ranges::transform(samples, timings.begin(), summarise);
  return timings;
}

Result<std::vector<Timing>>
heddle::timeInTurns(Device &device, Stream *stream,
                    llvm::ArrayRef<Contender> contenders, unsigned rounds) {
  int64_t flushBytes = flushFactor * device.info().l2CacheBytes;
  Result<Owned<void>> flushBuffer = device.allocate(flushBytes);
  if (!flushBuffer)
    return flushBuffer.error();
  Stopwatch stopwatch = {device, stream, contenders, flushBuffer->get(),
                         flushBytes};

  // Of two rounds to warm up, the faster is free of one-time costs.
  Result<std::vector<Timing>> warmUp = stopwatch.measure(2);
  if (!warmUp)
    return warmUp;
  if (rounds != 0)
    return stopwatch.measure(rounds);
  double roundSeconds = 0;
  for (const Timing &timing : *warmUp)
    roundSeconds += timing.fastest;
  return stopwatch.measure(static_cast<unsigned>(
      std::clamp(budgetSeconds / roundSeconds, fewestRounds, mostRounds)));
}
