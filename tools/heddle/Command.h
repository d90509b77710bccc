//===- Command.h - The subcommands of heddle ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TOOLS_HEDDLE_COMMAND_H
#define HEDDLE_TOOLS_HEDDLE_COMMAND_H

#include "heddle/Driver/Verdict.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

namespace heddle {

namespace cl = llvm::cl;

/// What a command has found, in both of the forms that it can be printed in.
struct Report {
  std::string text;
  llvm::json::Object json;
  /// A check failed. The report is still printed.
  bool failed = false;

  void add(const Verdict &verdict) {
    text += verdict.toString() + "\n";
    json["check"] = verdict.toJson();
    failed = !verdict.passed();
  }
};

/// A command's options are its members, and only the command that was named is
/// ever constructed.
class Command {
public:
  virtual ~Command() = default;

  /// Interprets the options. An error here is one of usage.
  virtual Status parse() { return {}; }
  virtual Status run(Report &report) = 0;
};

std::unique_ptr<Command> createBenchCommand(cl::SubCommand &sub);
std::unique_ptr<Command> createCompileCommand(cl::SubCommand &sub);
std::unique_ptr<Command> createDevicesCommand(cl::SubCommand &sub);
std::unique_ptr<Command> createRunCommand(cl::SubCommand &sub);
std::unique_ptr<Command> createTuneCommand(cl::SubCommand &sub);

} // namespace heddle

#endif // HEDDLE_TOOLS_HEDDLE_COMMAND_H
