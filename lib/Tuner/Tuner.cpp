//===- Tuner.cpp - The search for the fastest schedule --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tuner/Tuner.h"

#include "CompilerPool.h"
#include "Testbed.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace heddle;

/// The candidates that are timed again, beside the untuned kernel.
static constexpr size_t mostFinalists = 4;
/// A smaller gain may be noise.
static constexpr double leastGain = 0.01;
/// A line of progress is given at least this often, in candidates.
static constexpr size_t reportEvery = 10;

/// The directives of a block, on one line.
static std::string abridge(llvm::StringRef schedule) {
  llvm::SmallVector<llvm::StringRef> lines;
  schedule.split('{').second.rsplit('}').first.split(lines, '\n', -1,
                                                     /*KeepEmpty=*/false);
  for (llvm::StringRef &line : lines)
    line = line.trim();
  return llvm::join(lines, "; ");
}

namespace {
class Search {
public:
  Search(const CompileRequest &request, const Call &call, const Site &site,
         const TuningOptions &options)
      : site(site), options(options), testbed(site, call),
        pool(request, site.assembler) {}

  Result<Tuning> run(std::vector<std::string> schedules,
                     const std::string &incumbent);

private:
  using Clock = std::chrono::steady_clock;
  struct Passed {
    Trial trial;
    Plan plan;
  };

  Status measureUntuned(const std::string &schedule);
  Status attempt(const std::string &schedule, Plan plan);
  Result<Tuning> choose();

  double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - started).count();
  }
  void say(const std::string &line) {
    if (options.progress && !options.progress(line))
      isStopped = true;
  }
  void report(const std::string &news) {
    say(llvm::formatv("[{0}/{1}, {2:F1} s] {3}", handled, total, elapsed(),
                      news));
  }
  std::string spell(double cost) const {
    return site.emulator ? concat(int64_t(cost), " instructions")
                         : llvm::formatv("{0:F1} µs", cost * 1e6).str();
  }

  const Site &site;
  const TuningOptions &options;
  Clock::time_point started = Clock::now();
  Testbed testbed;
  CompilerPool pool;
  std::vector<Trial> trials;
  /// The untuned kernel is the first.
  std::vector<Passed> passed;
  double leastCost = 0;
  size_t handled = 1, total = 0;
  bool isStopped = false;
};
} // namespace

Status Search::measureUntuned(const std::string &schedule) {
  Result<Plan> plan = pool.compile("");
  if (!plan)
    return plan.error();
  if (Status status = testbed.setUp(plan->signature); !status)
    return status;
  Result<double> cost = testbed.measure(*plan);
  if (!cost)
    return cost.error();
  leastCost = *cost;
  trials.push_back({schedule, *cost});
  passed.push_back({trials.back(), std::move(*plan)});
  report(spell(*cost) + " untuned");
  return {};
}

Status Search::attempt(const std::string &schedule, Plan plan) {
  Result<double> cost = testbed.measure(plan);
  if (!cost) {
    const std::string &fault = cost.error().message;
    // After a fault, a GPU's context runs nothing more.
    if (!site.device.synchronize(site.stream))
      return makeError(fault, "\nwhile tuning with\n", schedule);
    trials.push_back({schedule, 0, fault});
    report(concat("dropped `", abridge(schedule), "`: ", fault));
    return {};
  }
  trials.push_back({schedule, *cost});
  passed.push_back({trials.back(), std::move(plan)});
  if (*cost < leastCost) {
    leastCost = *cost;
    report(concat(spell(*cost), " with `", abridge(schedule), "`"));
  }
  return {};
}

Result<Tuning> Search::choose() {
  auto costOf = [](const Passed &entry) { return entry.trial.cost; };
  std::ranges::sort(passed.begin() + 1, passed.end(), {}, costOf);
  passed.resize(std::min(passed.size(), 1 + mostFinalists));
  if (!site.emulator && passed.size() > 1) {
    std::vector<const Plan *> plans;
    for (const Passed &entry : passed)
      plans.push_back(&entry.plan);
    Result<std::vector<double>> costs = testbed.race(plans);
    if (!costs)
      return costs.error();
    for (auto [entry, cost] : llvm::zip_equal(passed, *costs))
      entry.trial.cost = cost;
  }

  const Trial &untuned = passed.front().trial;
  const Trial &best = std::ranges::min_element(passed, {}, costOf)->trial;
  bool isBeaten = best.cost < untuned.cost * (1 - leastGain);
  const Trial &winner = isBeaten ? best : untuned;
  report(isBeaten ? concat("the winner takes ", spell(best.cost), ", against ",
                           spell(untuned.cost), " untuned")
                  : concat("nothing beats the untuned kernel, at ",
                           spell(untuned.cost)));
  return Tuning{{winner.schedule, !isBeaten},
                winner.cost,
                untuned.cost,
                std::move(trials)};
}

Result<Tuning> Search::run(std::vector<std::string> schedules,
                           const std::string &incumbent) {
  total = schedules.size();
  if (Status status = measureUntuned(schedules.front()); !status)
    return status.error();
  if (!incumbent.empty())
    if (Result<Plan> plan = pool.compile(incumbent))
      if (Status status = attempt(incumbent, std::move(*plan)); !status)
        return status.error();

  auto goesOn = [&] {
    return handled < total && !isStopped && elapsed() < options.seconds;
  };
  if (goesOn())
    pool.start({schedules.begin() + 1, schedules.end()});
  for (; goesOn(); say("")) {
    std::optional<CompilerPool::Compiled> compiled = pool.take();
    if (!compiled)
      continue;
    ++handled;
    if (compiled->plan)
      if (Status status =
              attempt(compiled->schedule, std::move(*compiled->plan));
          !status)
        return status.error();
    if (handled % reportEvery == 0)
      report(spell(leastCost) + " is the best so far");
  }
  // The finalists are timed on a quiet host.
  pool.stop();
  return choose();
}

Result<Tuning> heddle::tune(const CompileRequest &request, const Call &call,
                            const Site &site, const TuningOptions &options,
                            const std::string &incumbent) {
  if (std::isnan(options.seconds) || options.seconds < 0)
    return makeError("the seconds to tune for must be 0 or more");
  Search search(request, call, site, options);
  Result<std::vector<std::string>> schedules = proposeSchedules(request);
  if (!schedules)
    return schedules.error();
  return search.run(std::move(*schedules), incumbent);
}
