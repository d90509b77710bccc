//===- BenchCommand.cpp - heddle bench ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "heddle/Driver/Output.h"
#include "heddle/Driver/Timing.h"
#include "heddle/Driver/Work.h"

#include "llvm/Support/FormatVariadic.h"

using namespace heddle;

namespace {
class BenchCommand final : public Command {
public:
  explicit BenchCommand(cl::SubCommand &sub)
      : call(sub),
        rounds("rounds", cl::value_desc("N"),
               cl::desc(
                   "Time N rounds (default: 3 to 100, by the kernel's speed)"),
               cl::sub(sub)),
        check("check", cl::Hidden,
              cl::desc("Accepted as by 'run'; the result is always checked"),
              cl::sub(sub)) {}

  Status parse() override {
    if (rounds > maxTimedRounds)
      return makeError("--rounds can be at most ", maxTimedRounds);
    return call.parse();
  }
  Status run(Report &report) override;

private:
  CallOptions call;
  cl::opt<unsigned> rounds;
  cl::opt<bool> check;
};
} // namespace

static void describeSpeed(const Session &session, const Timing &timing,
                          Report &report) {
  const std::vector<int64_t> &sizes = session.arguments.sizes;
  double gigabytes =
      countBytes(session.file.signature(), sizes) / timing.median * 1e-9;
  std::optional<double> teraflops =
      countOperations(session.file.kernel(), sizes);
  if (teraflops)
    *teraflops *= 1e-12 / timing.median;

  report.text += llvm::formatv(
      "{0} on {1}: {2:F1} µs (median of {3}, {4:F1} to {5:F1}), {6:F1} GB/s",
      session.file.signature().name, session.gpu->info().name,
      timing.median * 1e6, timing.rounds, timing.fastest * 1e6,
      timing.slowest * 1e6, gigabytes);
  if (teraflops)
    report.text += llvm::formatv(", {0:F2} TFLOP/s", *teraflops);
  report.text += "\n";
  report.json["time"] = jsonTiming(timing);
  report.json["gb_per_s"] = jsonNumber(gigabytes);
  report.json["tflop_per_s"] = jsonNumber(teraflops);
}

Status BenchCommand::run(Report &report) {
  Result<Session> session = call.open(/*needsGpu=*/true, report);
  if (!session)
    return session.error();
  Result<std::unique_ptr<DeviceRunner>> compiled = call.loadOnGpu(*session);
  if (!compiled)
    return compiled.error();
  DeviceRunner &runner = **compiled;
  Result<Outputs> outputs = runner.run();
  if (!outputs)
    return outputs.error();
  Result<Verdict> verdict = judge(session->file.kernel(), session->arguments,
                                  *outputs, {.seed = call.randomSeed()});
  if (!verdict)
    return verdict.error();
  report.add(*verdict);
  if (report.failed)
    return makeError("the check failed, so nothing was timed");

  Contender kernel = [&] { return runner.enqueue(); };
  Result<std::vector<Timing>> timings =
      timeInTurns(*session->gpu, runner.stream(), kernel, rounds);
  if (!timings)
    return timings.error();
  describeSpeed(*session, timings->front(), report);
  return {};
}

std::unique_ptr<Command> heddle::createBenchCommand(cl::SubCommand &sub) {
  return std::make_unique<BenchCommand>(sub);
}
