//===- Tools.cpp - NVIDIA's assembler and disassembler --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Sass/Tools.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace heddle;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {
struct Tool {
  const char *name;
  /// Where the build found it, if it did.
  const char *builtWith;
  /// The option that names the output file; null for standard output.
  const char *outputOption;
};
} // namespace

static Result<std::string> locate(const Tool &tool) {
  if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(tool.name))
    return *path;
  std::vector<std::string> candidates = {
      concat("/usr/local/cuda/bin/", tool.name), tool.builtWith};
  if (std::optional<std::string> home = llvm::sys::Process::GetEnv("CUDA_HOME"))
    candidates.insert(candidates.begin(), concat(*home, "/bin/", tool.name));
  for (const std::string &candidate : candidates)
    if (fs::can_execute(candidate))
      return candidate;
  return makeError(
      tool.name, " was not found on PATH, in CUDA_HOME or in /usr/local/cuda; "
                 "install the CUDA toolkit, or set CUDA_HOME to one");
}

static Status writeTo(const std::string &path, StringRef contents) {
  std::error_code code;
  llvm::raw_fd_ostream file(path, code);
  if (!code) {
    file << contents;
    file.close();
    code = file.error();
    file.clear_error();
  }
  return code ? makeError("cannot write ", path, ": ", code.message())
              : Status();
}

static Result<std::string> readFrom(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return makeError("cannot read ", path, ": ", buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

static Result<std::string> runTool(const Tool &tool,
                                   std::vector<StringRef> arguments,
                                   StringRef input, llvm::raw_ostream &log) {
  Result<std::string> program = locate(tool);
  if (!program)
    return program;
  llvm::SmallString<128> directory;
  if (std::error_code code = fs::createUniqueDirectory("heddle", directory))
    return makeError("cannot create a temporary directory: ", code.message());
  llvm::scope_exit cleanUp([&] { (void)fs::remove_directories(directory); });

  std::string inputPath = (directory + "/input").str();
  std::string outputPath = (directory + "/output").str();
  std::string logPath = (directory + "/log").str();
  if (Status status = writeTo(inputPath, input); !status)
    return status.error();
  arguments.insert(arguments.begin(), *program);
  if (tool.outputOption)
    arguments.insert(arguments.end(), {tool.outputOption, outputPath});
  arguments.emplace_back(inputPath);

  std::string failure;
  std::optional<StringRef> redirects[] = {
      "", tool.outputOption ? logPath : outputPath, logPath};
  int exitStatus = llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                             redirects, 0, 0, &failure);
  Result<std::string> messages = readFrom(logPath);
  std::string said = messages ? *messages : "";
  if (exitStatus != 0)
    return makeError(*program, " failed:\n",
                     StringRef(said + failure).rtrim().str());
  log << said;
  return readFrom(outputPath);
}

Result<std::string> heddle::assemble(StringRef ptx, StringRef architecture,
                                     llvm::raw_ostream &log) {
  return runTool({"ptxas", HEDDLE_PTXAS, "-o"}, {"--gpu-name", architecture},
                 ptx, log);
}

Result<std::string> heddle::disassemble(StringRef cubin,
                                        llvm::raw_ostream &log) {
  return runTool({"nvdisasm", HEDDLE_NVDISASM, nullptr}, {"--print-code"},
                 cubin, log);
}
