//===- Options.h - Options that commands share ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TOOLS_HEDDLE_OPTIONS_H
#define HEDDLE_TOOLS_HEDDLE_OPTIONS_H

#include "Command.h"
#include "heddle/Driver/Runner.h"
#include "heddle/Jit/TuningRecords.h"

namespace heddle {

/// Splits `NAME=VALUE`. \p example shows the form in the error.
Result<std::pair<std::string, std::string>>
splitAssignment(llvm::StringRef text, llvm::StringRef example);

/// Adds to the reason why there is no GPU that the emulator needs none.
Error suggestEmulator(const Error &noGpu);

/// Say which kernel to compile, and for what.
struct KernelOptions {
  explicit KernelOptions(cl::SubCommand &sub);

  Status parse();
  Result<KernelFile> load() const { return KernelFile::load(path, kernel); }

  cl::opt<std::string> path;
  cl::opt<std::string> kernel;
  cl::opt<std::string> architecture;
  cl::list<std::string> definitions;

  NamedSizes sizes;
};

enum class DeviceKind : uint8_t { Auto, Cuda, Emulator, Reference };

/// A kernel with its arguments, ready to run.
struct Session {
  KernelFile file;
  Arguments arguments;
  /// Never Auto.
  DeviceKind device;
  /// Null unless the device is Cuda.
  std::unique_ptr<Device> gpu;

  /// Of the GPU, or else of the emulator.
  DeviceInfo info() const;
  RecordKey recordKey(const std::string &architecture) const;
};

/// Say what to call a kernel with, and where.
class CallOptions {
public:
  explicit CallOptions(cl::SubCommand &sub);

  Status parse();
  /// Also puts the kernel, the sizes and the device into \p report.
  Result<Session> open(bool needsGpu, Report &report) const;
  /// Asks for the untuned kernel, for the session's very call.
  Result<CompileRequest> request(const Session &session) const;
  /// Compiles that, with the schedule that tuning has recorded for it, if any.
  Result<Plan> compile(const Session &session) const;
  /// Compiles, and loads the code on the session's GPU.
  Result<std::unique_ptr<DeviceRunner>> loadOnGpu(const Session &session) const;

  bool ignoresRecords() const { return untuned; }
  uint64_t randomSeed() const { return seed; }

private:
  Result<DeviceKind> chooseDevice(bool needsGpu) const;

  KernelOptions source;
  cl::list<std::string> inputs;
  cl::opt<bool> random;
  cl::opt<uint64_t> seed;
  cl::list<std::string> layouts;
  cl::opt<bool> runtimeSizes;
  cl::opt<bool> untuned;
  cl::opt<DeviceKind> device;

  ArgumentOptions arguments;
};

} // namespace heddle

#endif // HEDDLE_TOOLS_HEDDLE_OPTIONS_H
