//===- TuneCommand.cpp - heddle tune --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "heddle/Driver/Output.h"
#include "heddle/Emulator/Emulator.h"
#include "heddle/Tuner/Tuner.h"

#include <atomic>
#include <csignal>

using namespace heddle;

namespace {
class TuneCommand final : public Command {
public:
  explicit TuneCommand(cl::SubCommand &sub)
      : call(sub),
        seconds("seconds", cl::value_desc("S"),
                cl::init(TuningOptions().seconds),
                cl::desc("Search for S seconds at most (default: 10)"),
                cl::sub(sub)) {}

  Status parse() override {
    if (seconds < 0)
      return makeError("--seconds must be 0 or more");
    return call.parse();
  }
  Status run(Report &report) override;

private:
  Result<Tuning> search(const Session &session, const CompileRequest &request,
                        const std::string &incumbent) const;

  CallOptions call;
  cl::opt<double> seconds;
};
} // namespace

static std::atomic<bool> isInterrupted = false;

/// The first interrupt ends the search, and a second one the process.
static void catchInterrupt() {
  struct sigaction action = {};
  action.sa_handler = [](int) { isInterrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

static bool showProgress(const std::string &line) {
  if (!line.empty())
    llvm::errs() << line << "\n";
  return !isInterrupted;
}

Result<Tuning> TuneCommand::search(const Session &session,
                                   const CompileRequest &request,
                                   const std::string &incumbent) const {
  std::unique_ptr<Emulator> emulator =
      session.gpu ? nullptr : createEmulator({.seed = call.randomSeed()});
  Device &device = session.gpu ? *session.gpu : *emulator;
  Assembler assembler = session.gpu ? assemblerOfGpu(device) : Assembler();
  Result<Plan> plan = compileToPlan(request);
  if (!plan)
    return plan.error();
  auto runner = DeviceRunner::create(device, *plan, session.arguments);
  if (!runner)
    return runner.error();
  // A run of nothing leaves every tensor's first values on the device.
  if (Result<Outputs> loaded = (*runner)->runInstead([] { return Status(); });
      !loaded)
    return loaded.error();
  catchInterrupt();
  return tune(request, (*runner)->call(),
              {device, assembler, (*runner)->stream(), emulator.get()},
              {seconds, showProgress}, incumbent);
}

static void describeTuning(const Tuning &tuning, bool isTimed, Report &report) {
  std::string unit = isTimed ? "us" : "instructions";
  double scale = isTimed ? 1e6 : 1;
  llvm::json::Array trials;
  for (const Trial &trial : tuning.trials) {
    llvm::json::Object entry{{"schedule", trial.schedule}};
    if (trial.fault.empty())
      entry[unit] = trial.cost * scale;
    else
      entry["fault"] = jsonText(trial.fault);
    trials.push_back(std::move(entry));
  }
  report.text += tuning.winner.schedule;
  report.json["schedule"] = tuning.winner.schedule;
  report.json[unit] = tuning.cost * scale;
  report.json["untuned_" + unit] = tuning.untunedCost * scale;
  report.json["trials"] = std::move(trials);
}

Status TuneCommand::run(Report &report) {
  Result<Session> session = call.open(/*needsGpu=*/false, report);
  if (!session)
    return session.error();
  if (session->device == DeviceKind::Reference)
    return makeError("the reference evaluator has no schedule to tune");
  Result<CompileRequest> request = call.request(*session);
  if (!request)
    return request.error();
  if (request->isMlir)
    return makeError("MLIR cannot be tuned; give its source");

  TuningRecords records = TuningRecords::fromEnvironment();
  RecordKey key = session->recordKey(request->architecture);
  Result<std::string> recorded = records.load(key);
  Result<Tuning> tuning = search(
      *session, *request, recorded && !call.ignoresRecords() ? *recorded : "");
  if (!tuning)
    return tuning.error();
  describeTuning(*tuning, session->gpu != nullptr, report);
  if (Status status = records.store(key, tuning->winner); !status)
    return status;
  llvm::errs() << "heddle: note: recorded in " << records.pathOf(key).native()
               << "\n";
  report.json["record"] = jsonText(records.pathOf(key).native());
  return {};
}

std::unique_ptr<Command> heddle::createTuneCommand(cl::SubCommand &sub) {
  return std::make_unique<TuneCommand>(sub);
}
