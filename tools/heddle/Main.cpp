//===- Main.cpp - The heddle program --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "heddle/Driver/Output.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace heddle;
using llvm::StringRef;

namespace {
enum ExitStatus : uint8_t { Success, Failure, WrongUsage };

struct CommandEntry {
  StringRef name;
  StringRef summary;
  StringRef example;
  std::unique_ptr<Command> (*create)(cl::SubCommand &);
};
} // namespace

static constexpr CommandEntry commands[] = {
    {"compile", "Compile a kernel; needs no GPU",
     "heddle compile matmul.hed -D K=4096 --emit ptx -o matmul.ptx",
     createCompileCommand},
    {"run", "Run a kernel on .npy files or random inputs",
     "heddle run matmul.hed A=a.npy B=b.npy -o C=c.npy --check",
     createRunCommand},
    {"bench", "Check a kernel, and time it on the GPU",
     "heddle bench matmul.hed --random -D M=4096 -D N=4096 -D K=4096",
     createBenchCommand},
    {"tune", "Search for a kernel's fastest schedule, and remember it",
     "heddle tune matmul.hed --random -D M=4096 -D N=4096 -D K=4096",
     createTuneCommand},
    {"devices", "List the GPUs and the emulator", "heddle devices --json",
     createDevicesCommand}};

static std::string overview() {
  std::string text = "Heddle compiles index notation to GPU code.\n\nUSAGE: "
                     "heddle COMMAND [options]\n\n";
  for (const CommandEntry &command : commands)
    text += llvm::formatv("  {0,-9}{1}\n", command.name, command.summary);
  text += "\nEXAMPLES:\n";
  for (const CommandEntry &command : commands)
    text += llvm::formatv("  {0}\n", command.example);
  return text + "\n'heddle COMMAND --help' lists a command's options, and "
                "'heddle --version' gives the version.\n";
}

static ExitStatus fail(ExitStatus status, const Error &error) {
  printError("heddle", error);
  return status;
}

static ExitStatus print(StringRef text, ExitStatus status = Success) {
  Status written = writeFile("-", text);
  return written ? status : fail(Failure, written.error());
}

static ExitStatus runCommand(const CommandEntry &entry, int argc, char **argv) {
  // LLVM's own options belong to no subcommand, which keeps them out of --help.
  cl::SubCommand sub(entry.name, entry.summary);
  std::unique_ptr<Command> command = entry.create(sub);
  cl::opt<bool> json("json", cl::desc("Report in JSON"), cl::sub(sub));
  std::string example = llvm::formatv("\nEXAMPLE:\n  {0}\n", entry.example);
  cl::extrahelp help(example);
  if (!cl::ParseCommandLineOptions(argc, argv, "", &llvm::errs()))
    return WrongUsage;

  Report report;
  Status status = command->parse();
  ExitStatus onError = status ? Failure : WrongUsage;
  if (status)
    status = command->run(report);
  if (!status)
    report.json["error"] = jsonText(status.error().message);
  ExitStatus exitStatus =
      print(json ? formatJson(std::move(report.json)) : report.text,
            report.failed ? Failure : Success);
  return status ? exitStatus : fail(onError, status.error());
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("heddle crashed, which is a bug in Heddle.\n");
  if (argc < 2) {
    llvm::errs() << overview();
    return WrongUsage;
  }
  StringRef name = argv[1];
  if (name == "--help" || name == "-h" || name == "help")
    return print(overview());
  if (name == "--version")
    return print("heddle " HEDDLE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
  for (const CommandEntry &entry : commands)
    if (entry.name == name)
      return runCommand(entry, argc, argv);
  if (name == "explain")
    return fail(WrongUsage, makeError("'", argv[1], "' does not exist yet"));
  return fail(WrongUsage, makeError("unknown command '", argv[1],
                                    "'; see 'heddle --help'"));
}
