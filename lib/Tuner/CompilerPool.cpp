//===- CompilerPool.cpp - Compiles candidates on several threads ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompilerPool.h"

#include "llvm/Support/Threading.h"

using namespace heddle;

static constexpr unsigned mostThreads = 16;
static constexpr std::chrono::milliseconds shortWait(50);

Result<Plan> CompilerPool::compile(const std::string &schedule) {
  CompileRequest candidate = request;
  candidate.schedule = schedule;
  candidate.remarks = nullptr;
  Result<Plan> plan = compileToPlan(candidate);
  if (!plan)
    return plan;
  Variant &variant = plan->variants.front();
  if (std::scoped_lock lock(mutex); !seenPtx.insert(variant.ptx).second)
    return makeError("an earlier schedule gave the same code");
  if (!assembler.assemble)
    return plan;
  Result<std::string> cubin = assembler.assemble(variant.ptx);
  if (!cubin)
    return cubin.error();
  variant.cubin = std::move(*cubin);
  return plan;
}

void CompilerPool::work() {
  std::unique_lock lock(mutex);
  while (next < queue.size()) {
    size_t place = next++;
    lock.unlock();
    Compiled compiled{queue[place]};
    if (Result<Plan> plan = compile(compiled.schedule))
      compiled.plan = std::move(*plan);
    lock.lock();
    ready[place] = std::move(compiled);
    hasReady.notify_one();
  }
}

void CompilerPool::start(std::vector<std::string> schedules) {
  queue = std::move(schedules);
  // One core is left to the thread that feeds the device.
  unsigned count = std::clamp(
      llvm::hardware_concurrency().compute_thread_count() - 1, 1U, mostThreads);
  while (threads.size() < count)
    threads.emplace_back([this] { work(); });
}

std::optional<CompilerPool::Compiled> CompilerPool::take() {
  std::unique_lock lock(mutex);
  if (!hasReady.wait_for(lock, shortWait, [&] { return !ready.empty(); }))
    return std::nullopt;
  return std::move(ready.extract(ready.begin()).mapped());
}

void CompilerPool::stop() {
  {
    std::scoped_lock lock(mutex);
    next = queue.size();
  }
  for (std::thread &thread : threads)
    thread.join();
  threads.clear();
}
