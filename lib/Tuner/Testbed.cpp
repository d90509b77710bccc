//===- Testbed.cpp - Runs candidates on scratch buffers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Testbed.h"

#include "Comparison.h"
#include "heddle/Driver/Timing.h"
#include "heddle/Emulator/Emulator.h"
#include "heddle/Tensors/Fill.h"

#include <deque>

using namespace heddle;

/// That of a device's allocations.
static constexpr uintptr_t alignment = 256;
/// Enough to find the finalists.
static constexpr unsigned screeningRounds = 5;

Status Testbed::setUp(const Signature &signature) {
  for (auto [number, parameter, view] :
       llvm::enumerate(signature.parameters, call.arguments)) {
    if (!parameter.isWritten() || view.isEmpty())
      continue;
    int64_t size = byteSizeOf(view.type), before = 0, bytes = size;
    for (auto [extent, stride] : llvm::zip_equal(view.shape, view.strides)) {
      int64_t reach = (extent - 1) * stride * size;
      before += std::max<int64_t>(-reach, 0);
      bytes += std::abs(reach);
    }
    char *original = static_cast<char *>(view.data) - before;
    auto skew = int64_t(reinterpret_cast<uintptr_t>(original) % alignment);
    Result<Owned<void>> memory = site.device.allocate(skew + bytes);
    if (!memory)
      return makeError("a scratch copy of '", parameter.name,
                       "': ", memory.error().message);
    char *start = static_cast<char *>(memory->get()) + skew;
    view.data = start + before;
    buffers.push_back(
        {parameter.name, number, std::move(*memory), start, bytes});
    if (parameter.role != Parameter::Role::InOut)
      continue;
    std::vector<char> &initial = buffers.back().initial;
    initial.resize(bytes);
    if (Status status = site.device.copyToHost(initial.data(), original, bytes,
                                               site.stream);
        !status)
      return status;
  }
  return {};
}

Status Testbed::reset(const Buffer &buffer) {
  if (buffer.initial.empty())
    return site.device.fill(buffer.start,
                            poisonByte(call.arguments[buffer.number].type),
                            buffer.bytes, site.stream);
  return site.device.copyToDevice(buffer.start, buffer.initial.data(),
                                  buffer.bytes, site.stream);
}

Status Testbed::check(Buffer &buffer) {
  buffer.actual.resize(buffer.bytes);
  if (Status status = site.device.copyToHost(buffer.actual.data(), buffer.start,
                                             buffer.bytes, site.stream);
      !status)
    return status;
  if (buffer.expected.empty())
    buffer.expected = buffer.actual;
  if (buffer.actual == buffer.expected)
    return {};
  auto viewOf = [&](std::vector<char> &copy) {
    TensorView view = call.arguments[buffer.number];
    view.data = copy.data() + (static_cast<char *>(view.data) - buffer.start);
    return view;
  };
  return compareResults(buffer.name, viewOf(buffer.expected),
                        viewOf(buffer.actual));
}

static int64_t countInstructions(const Emulator *emulator) {
  int64_t total = 0;
  if (emulator)
    for (const auto &[name, count] : emulator->counters().instructions)
      total += count;
  return total;
}

Result<double> Testbed::measure(const Plan &plan) {
  Executor executor(site.device, plan);
  Result<PreparedCall> prepared = executor.prepare(call);
  if (!prepared)
    return prepared.error();
  int64_t before = countInstructions(site.emulator);
  Status status;
  for (const Buffer &buffer : buffers)
    status = status ? reset(buffer) : status;
  if (status)
    status = prepared->enqueue(site.stream);
  if (status)
    status = executor.synchronize(site.stream);
  for (Buffer &buffer : buffers)
    status = status ? check(buffer) : status;
  if (!status)
    return status.error();
  if (site.emulator)
    return double(countInstructions(site.emulator) - before);

  Contender contender = [&] { return prepared->enqueue(site.stream); };
  auto timings =
      timeInTurns(site.device, site.stream, contender, screeningRounds);
  if (!timings)
    return timings.error();
  return timings->front().median;
}

Result<std::vector<double>> Testbed::race(llvm::ArrayRef<const Plan *> plans) {
  std::deque<Executor> executors;
  std::deque<PreparedCall> calls;
  std::vector<Contender> contenders;
  for (const Plan *plan : plans) {
    Result<PreparedCall> prepared =
        executors.emplace_back(site.device, *plan).prepare(call);
    if (!prepared)
      return prepared.error();
    const PreparedCall *ready = &calls.emplace_back(std::move(*prepared));
    contenders.emplace_back(
        [this, ready] { return ready->enqueue(site.stream); });
  }
  auto timings =
      timeInTurns(site.device, site.stream, contenders, /*rounds=*/0);
  if (!timings)
    return timings.error();
  std::vector<double> costs;
  for (const Timing &timing : *timings)
    costs.push_back(timing.median);
  return costs;
}
