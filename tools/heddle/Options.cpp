//===- Options.cpp - Options that commands share --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "heddle/Driver/Output.h"
#include "heddle/Emulator/Emulator.h"
#include "heddle/Jit/Classes.h"
#include "heddle/Jit/RowLengths.h"
#include "heddle/Runtime/Cuda.h"

#include "llvm/ADT/StringExtras.h"

using namespace heddle;
using llvm::StringRef;

Result<std::pair<std::string, std::string>>
heddle::splitAssignment(StringRef text, StringRef example) {
  auto [name, value] = text.split('=');
  if (name.empty() || value.empty())
    return makeError("expected something like ", example.str(), ", but got '",
                     text.str(), "'");
  return std::pair(name.str(), value.str());
}

Error heddle::suggestEmulator(const Error &noGpu) {
  return makeError(noGpu.message, "\nWithout a GPU, 'heddle run --device emu' "
                                  "runs a kernel on the emulator.");
}

KernelOptions::KernelOptions(cl::SubCommand &sub)
    : path(cl::Positional, cl::desc("FILE"), cl::sub(sub)),
      kernel("kernel", cl::value_desc("NAME"),
             cl::desc("The kernel, if the file has several"), cl::sub(sub)),
      architecture("arch", cl::value_desc("ARCH"),
                   cl::desc("The architecture, such as sm_80 (default: the "
                            "GPU's, else sm_90a)"),
                   cl::sub(sub)),
      definitions("D", cl::Prefix, cl::value_desc("SIZE=N"),
                  cl::desc("Give a size, and compile it in"), cl::sub(sub)) {}

Status KernelOptions::parse() {
  if (path.empty())
    return makeError("expected a .hed or .mlir file");
  if (architecture.getNumOccurrences() != 0) {
    std::vector<std::string> names = architectureNames();
    if (!llvm::is_contained(names, architecture.getValue()))
      return makeError("unknown architecture '", architecture.getValue(),
                       "'; use one of ", llvm::join(names, ", "));
    if (KernelFile::isMlir(path))
      return makeError(
          "--arch does not apply to MLIR, which records its architecture");
  }
  for (const std::string &definition : definitions) {
    auto assignment = splitAssignment(definition, "-D M=64");
    if (!assignment)
      return assignment.error();
    const auto &[name, digits] = *assignment;
    int64_t value = 0;
    if (StringRef(digits).getAsInteger(10, value))
      return makeError("size ", name, " must be a 64-bit integer, but is '",
                       digits, "'");
    if (!sizes.emplace(name, value).second)
      return makeError("size ", name, " is given twice");
  }
  return {};
}

CallOptions::CallOptions(cl::SubCommand &sub)
    : source(sub),
      inputs(cl::Positional, cl::desc("[TENSOR=FILE.npy | SCALAR=VALUE]..."),
             cl::sub(sub)),
      random("random", cl::desc("Fill the inputs that are not given"),
             cl::sub(sub)),
      seed("seed", cl::value_desc("N"),
           cl::desc("Seeds --random, the check's sample and the emulator "
                    "(default: 0)"),
           cl::sub(sub)),
      layouts("layout", cl::value_desc("TENSOR=HOW"),
              cl::desc("Place a tensor: a list of column-major, offset:N, "
                       "pitch:N, step:N"),
              cl::sub(sub)),
      runtimeSizes("runtime-sizes", cl::desc("Do not compile the -D sizes in"),
                   cl::sub(sub)),
      untuned("untuned", cl::desc("Ignore what 'heddle tune' has recorded"),
              cl::sub(sub)),
      device("device", cl::desc("Where to run"), cl::init(DeviceKind::Auto),
             cl::values(
                 clEnumValN(DeviceKind::Auto, "auto",
                            "cuda if there is a GPU, else emu (the default)"),
                 clEnumValN(DeviceKind::Cuda, "cuda", "The first GPU"),
                 clEnumValN(DeviceKind::Emulator, "emu",
                            "The emulator, which runs the PTX on the CPU"),
                 clEnumValN(DeviceKind::Reference, "ref",
                            "The reference evaluator, on the CPU")),
             cl::sub(sub)) {}

Status CallOptions::parse() {
  if (Status status = source.parse(); !status)
    return status;
  arguments = {.sizes = source.sizes, .random = random, .seed = seed};
  for (const std::string &input : inputs) {
    auto assignment = splitAssignment(input, "A=a.npy or alpha=0.5");
    if (!assignment)
      return assignment.error();
    if (!arguments.values.insert(*assignment).second)
      return makeError("input '", assignment->first, "' is given twice");
  }
  for (const std::string &layout : layouts) {
    auto assignment = splitAssignment(layout, "--layout A=column-major");
    if (!assignment)
      return assignment.error();
    if (Status status =
            arguments.placements[assignment->first].parse(assignment->second);
        !status)
      return status;
  }
  return {};
}

static const char *deviceName(DeviceKind kind) {
  return kind == DeviceKind::Cuda       ? "cuda"
         : kind == DeviceKind::Emulator ? "emu"
                                        : "ref";
}

Result<DeviceKind> CallOptions::chooseDevice(bool needsGpu) const {
  if (device == DeviceKind::Emulator || device == DeviceKind::Reference) {
    if (needsGpu)
      return makeError("this command needs a GPU, so it cannot use --device ",
                       deviceName(device));
    return device.getValue();
  }
  // A GPU that exists but cannot be used is an error, not a reason to fall
  // back.
  Result<std::vector<DeviceInfo>> gpus = listCudaDevices();
  bool mayChoose = device == DeviceKind::Auto && !needsGpu;
  if (gpus) {
    if (mayChoose)
      llvm::errs() << "heddle: note: running on cuda, " << gpus->front().name
                   << "\n";
    return DeviceKind::Cuda;
  }
  if (!mayChoose)
    return suggestEmulator(
        makeError(needsGpu ? "this command needs a GPU, but " : "",
                  gpus.error().message));
  llvm::errs() << "heddle: note: running on emu, the emulator, because "
               << gpus.error().message << "\n";
  return DeviceKind::Emulator;
}

Result<Session> CallOptions::open(bool needsGpu, Report &report) const {
  Result<KernelFile> file = source.load();
  if (!file)
    return file.error();
  Result<Arguments> made = makeArguments(*file, arguments);
  if (!made)
    return made.error();
  Result<DeviceKind> kind = chooseDevice(needsGpu);
  if (!kind)
    return kind.error();
  Result<std::unique_ptr<Device>> gpu =
      *kind == DeviceKind::Cuda ? openCudaDevice() : std::unique_ptr<Device>();
  if (!gpu)
    return gpu.error();

  llvm::json::Object sizes;
  for (auto [name, size] :
       llvm::zip_equal(file->signature().sizes, made->sizes))
    sizes[name] = size;
  report.json["kernel"] = file->signature().name;
  report.json["sizes"] = std::move(sizes);
  report.json["device"] = deviceName(*kind);
  if (*gpu)
    report.json["gpu"] = jsonDevice((*gpu)->info());
  return Session{std::move(*file), std::move(*made), *kind, std::move(*gpu)};
}

DeviceInfo Session::info() const {
  return gpu ? gpu->info() : createEmulator()->info();
}

RecordKey Session::recordKey(const std::string &architecture) const {
  return {file.program().text, file.signature(), info().name, architecture,
          classify(file.signature(), findRowLengths(file.kernel()),
                   arguments.call())};
}

Result<CompileRequest> CallOptions::request(const Session &session) const {
  DeviceInfo info = session.info();
  Result<std::string> architecture = source.architecture.getValue();
  if (architecture->empty())
    architecture = architectureForDevice(info.major, info.minor);
  if (!architecture)
    return architecture.error();
  // The host's buffers are as aligned as the device's, up to what is assumed.
  Assumptions assumptions =
      assumeCall(session.file.signature(), session.arguments.call(),
                 runtimeSizes ? NamedSizes() : source.sizes);
  return session.file.request(*architecture, assumptions, &llvm::errs());
}

/// Says on the standard error what became of a record, if there is one.
static std::optional<Plan> compileTuned(const Session &session,
                                        CompileRequest request) {
  TuningRecords records = TuningRecords::fromEnvironment();
  RecordKey key = session.recordKey(request.architecture);
  auto ignore = [&](StringRef reason) {
    llvm::errs() << "heddle: remark: ignoring " << records.pathOf(key).native()
                 << ", as " << reason << "\n";
    return std::nullopt;
  };
  Result<std::string> schedule = records.load(key);
  if (!schedule)
    return ignore(schedule.error().message);
  if (schedule->empty())
    return std::nullopt;
  request.schedule = *schedule;
  Result<Plan> plan = compileToPlan(request);
  if (!plan) {
    StringRef line = StringRef(plan.error().message).split('\n').first;
    return ignore("its schedule does not compile: " +
                  line.rsplit("error: ").second.str());
  }
  llvm::errs() << "heddle: note: using the tuned schedule in "
               << records.pathOf(key).native() << "; --untuned ignores it\n";
  return std::move(*plan);
}

Result<Plan> CallOptions::compile(const Session &session) const {
  Result<CompileRequest> plain = request(session);
  if (!plain)
    return plain.error();
  if (!untuned && !plain->isMlir)
    if (std::optional<Plan> plan = compileTuned(session, *plain))
      return std::move(*plan);
  return compileToPlan(*plain);
}

Result<std::unique_ptr<DeviceRunner>>
CallOptions::loadOnGpu(const Session &session) const {
  Result<Plan> plan = compile(session);
  if (!plan)
    return plan.error();
  return DeviceRunner::create(*session.gpu, *plan, session.arguments);
}
