//===- RunCommand.cpp - heddle run ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "heddle/Driver/Emulation.h"
#include "heddle/Driver/Output.h"
#include "heddle/Driver/Verdict.h"
#include "heddle/Tensors/Npy.h"
#include "heddle/Tensors/Text.h"

using namespace heddle;

namespace {
/// Paths, by parameter number.
using Destinations = std::map<size_t, std::string>;

class RunCommand final : public Command {
public:
  explicit RunCommand(cl::SubCommand &sub)
      : call(sub), saves("o", cl::value_desc("RESULT=FILE.npy"),
                         cl::desc("Save a result or an inout; without -o, they "
                                  "are printed in brief"),
                         cl::sub(sub)),
        check("check", cl::desc("Compare with the reference evaluator"),
              cl::sub(sub)),
        repeat("repeat", cl::value_desc("N"), cl::init(1),
               cl::desc("With --check: run N times, and demand the same bits"),
               cl::sub(sub)),
        counters("counters", cl::desc("On the emulator: print what it counted"),
                 cl::sub(sub)) {}

  Status parse() override;
  Status run(Report &report) override;

private:
  Result<Destinations> findDestinations(const Signature &signature) const;
  Result<std::unique_ptr<Runner>> createRunner(const Session &session) const;
  Result<Verdict> judgeRuns(const Session &session, Runner &runner,
                            const Outputs &outputs) const;

  CallOptions call;
  cl::list<std::string> saves;
  cl::opt<bool> check;
  cl::opt<unsigned> repeat;
  cl::opt<bool> counters;

  std::map<std::string, std::string> pathsByName;
};
} // namespace

Status RunCommand::parse() {
  if (Status status = call.parse(); !status)
    return status;
  if (repeat == 0)
    return makeError("--repeat must be at least 1");
  if (repeat > 1 && !check)
    return makeError(
        "--repeat needs --check; to time a kernel, use 'heddle bench'");
  for (const std::string &save : saves) {
    auto assignment = splitAssignment(save, "-o C=c.npy");
    if (!assignment)
      return assignment.error();
    if (llvm::is_contained(llvm::make_second_range(pathsByName),
                           assignment->second))
      return makeError("-o names the file ", assignment->second, " twice");
    if (!pathsByName.insert(*assignment).second)
      return makeError("-o names '", assignment->first, "' twice");
  }
  return {};
}

Result<Destinations>
RunCommand::findDestinations(const Signature &signature) const {
  Destinations destinations;
  for (const auto &[name, path] : pathsByName) {
    Result<size_t> number = findParameter(signature, name, "result",
                                          std::mem_fn(&Parameter::isWritten));
    if (!number)
      return number.error();
    destinations[*number] = path;
  }
  return destinations;
}

Result<std::unique_ptr<Runner>>
RunCommand::createRunner(const Session &session) const {
  if (session.device == DeviceKind::Reference)
    return std::unique_ptr<Runner>(std::make_unique<ReferenceRunner>(
        session.file.kernel(), session.arguments));
  if (session.device == DeviceKind::Emulator) {
    Result<Plan> plan = call.compile(session);
    if (!plan)
      return plan.error();
    return std::unique_ptr<Runner>(std::make_unique<EmulatorRunner>(
        session.file, std::move(*plan), session.arguments, call.randomSeed()));
  }
  Result<std::unique_ptr<DeviceRunner>> runner = call.loadOnGpu(session);
  if (!runner)
    return runner.error();
  return std::unique_ptr<Runner>(std::move(*runner));
}

Result<Verdict> RunCommand::judgeRuns(const Session &session, Runner &runner,
                                      const Outputs &outputs) const {
  const ast::Kernel &kernel = session.file.kernel();
  Result<Verdict> verdict =
      judge(kernel, session.arguments, outputs, {.seed = call.randomSeed()});
  if (verdict)
    if (Status status = judgeRepeats(kernel, runner, outputs, repeat, *verdict);
        !status)
      return status.error();
  return verdict;
}

static void describeOutputs(const Signature &signature, const Outputs &outputs,
                            bool print, Report &report) {
  llvm::json::Object results;
  for (const auto &[number, tensor] : outputs) {
    const std::string &name = signature.parameters[number].name;
    std::string brief;
    llvm::raw_string_ostream os(brief);
    printBrief(os, name, tensor.view());
    if (print)
      report.text += brief;
    results[name] =
        llvm::json::Object{{"type", std::string(nameOf(tensor.view().type))},
                           {"shape", tensor.view().shape},
                           {"brief", brief}};
  }
  report.json["results"] = std::move(results);
}

static void describeCounters(const EmulatorCounters &counters, bool print,
                             Report &report) {
  if (print)
    report.text += formatCounters(counters);
  report.json["counters"] = jsonCounters(counters);
}

Status RunCommand::run(Report &report) {
  Result<Session> session = call.open(/*needsGpu=*/false, report);
  if (!session)
    return session.error();
  bool isEmulated = session->device == DeviceKind::Emulator;
  if (counters && !isEmulated)
    return makeError("--counters needs --device emu");
  Result<Destinations> destinations =
      findDestinations(session->file.signature());
  if (!destinations)
    return destinations.error();
  Result<std::unique_ptr<Runner>> runner = createRunner(*session);
  if (!runner)
    return runner.error();
  Result<Outputs> outputs = (*runner)->run();
  if (!outputs)
    return outputs.error();
  describeOutputs(session->file.signature(), *outputs, destinations->empty(),
                  report);
  if (isEmulated)
    describeCounters(static_cast<EmulatorRunner &>(**runner).counters(),
                     counters, report);

  if (check) {
    Result<Verdict> verdict = judgeRuns(*session, **runner, *outputs);
    if (!verdict)
      return verdict.error();
    report.add(*verdict);
  }
  if (report.failed && !destinations->empty())
    return makeError("the check failed, so nothing was saved");
  for (const auto &[number, path] : *destinations)
    if (Status status = writeNpy(path, outputs->at(number).view()); !status)
      return status;
  return {};
}

std::unique_ptr<Command> heddle::createRunCommand(cl::SubCommand &sub) {
  return std::make_unique<RunCommand>(sub);
}
