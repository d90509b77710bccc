//===- Options.cpp - Options that commands share --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "heddle/Driver/Output.h"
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

KernelOptions::KernelOptions(cl::SubCommand &sub)
    : path(cl::Positional, cl::desc("FILE"), cl::sub(sub)),
      kernel("kernel", cl::value_desc("NAME"),
             cl::desc("The kernel, if the file has several"), cl::sub(sub)),
      architecture("arch", cl::value_desc("ARCH"),
                   cl::desc("The architecture, such as sm_80 (default: the "
                            "GPU's, or sm_90a to compile)"),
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
           cl::desc("Seeds --random and the check's sample (default: 0)"),
           cl::sub(sub)),
      layouts("layout", cl::value_desc("TENSOR=HOW"),
              cl::desc("Place a tensor: a list of column-major, offset:N, "
                       "pitch:N, step:N"),
              cl::sub(sub)),
      runtimeSizes("runtime-sizes", cl::desc("Do not compile the -D sizes in"),
                   cl::sub(sub)),
      device("device", cl::desc("Where to run"), cl::init(DeviceKind::Auto),
             cl::values(
                 clEnumValN(DeviceKind::Auto, "auto",
                            "cuda if there is a GPU, else ref (the default)"),
                 clEnumValN(DeviceKind::Cuda, "cuda", "The first GPU"),
                 clEnumValN(DeviceKind::Emulator, "emu", "Does not exist yet"),
                 clEnumValN(DeviceKind::Reference, "ref",
                            "The reference evaluator, on the CPU")),
             cl::sub(sub)) {}

Status CallOptions::parse() {
  if (Status status = source.parse(); !status)
    return status;
  if (device == DeviceKind::Emulator)
    return makeError("--device emu does not exist yet; use cuda or ref");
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

Result<std::unique_ptr<Device>> CallOptions::openGpu(bool needsGpu) const {
  if (device == DeviceKind::Reference) {
    if (needsGpu)
      return makeError(
          "this command needs a GPU, so it cannot use --device ref");
    return std::unique_ptr<Device>();
  }
  if (device == DeviceKind::Cuda || needsGpu)
    return openCudaDevice();
  // A GPU that exists but cannot be used is an error, not a reason to fall
  // back.
  Result<std::vector<DeviceInfo>> gpus = listCudaDevices();
  if (gpus) {
    llvm::errs() << "heddle: note: running on cuda, " << gpus->front().name
                 << "\n";
    return openCudaDevice();
  }
  llvm::errs()
      << "heddle: note: running on ref, the reference evaluator, because "
      << gpus.error().message << "\n";
  return std::unique_ptr<Device>();
}

Result<Session> CallOptions::open(bool needsGpu, Report &report) const {
  Result<KernelFile> file = source.load();
  if (!file)
    return file.error();
  Result<Arguments> made = makeArguments(*file, arguments);
  if (!made)
    return made.error();
  Result<std::unique_ptr<Device>> gpu = openGpu(needsGpu);
  if (!gpu)
    return gpu.error();

  llvm::json::Object sizes;
  for (auto [name, size] :
       llvm::zip_equal(file->signature().sizes, made->sizes))
    sizes[name] = size;
  report.json["kernel"] = file->signature().name;
  report.json["sizes"] = std::move(sizes);
  report.json["device"] = *gpu ? "cuda" : "ref";
  if (*gpu)
    report.json["gpu"] = jsonDevice((*gpu)->info());
  return Session{std::move(*file), std::move(*made), std::move(*gpu)};
}

Result<std::unique_ptr<DeviceRunner>>
CallOptions::compile(const Session &session) const {
  const DeviceInfo &info = session.gpu->info();
  Result<std::string> architecture = source.architecture.getValue();
  if (architecture->empty())
    architecture = architectureForDevice(info.major, info.minor);
  if (!architecture)
    return architecture.error();
  // The host's buffers are as aligned as the device's, up to what is assumed.
  Assumptions assumptions =
      assumeCall(session.file.signature(), session.arguments.call(),
                 runtimeSizes ? NamedSizes() : source.sizes);
  Result<Plan> plan = compileToPlan(
      session.file.request(*architecture, assumptions, &llvm::errs()));
  if (!plan)
    return plan.error();
  return DeviceRunner::create(*session.gpu, *plan, session.arguments);
}
