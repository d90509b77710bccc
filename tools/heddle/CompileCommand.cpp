//===- CompileCommand.cpp - heddle compile --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "heddle/Aot/Library.h"
#include "heddle/Driver/Output.h"
#include "heddle/Driver/Source.h"
#include "heddle/Sass/Tools.h"

#include "llvm/Support/FileSystem.h"

using namespace heddle;

namespace {
/// The first four are the compiler's levels.
enum class Format : uint8_t {
  Ein,
  Tile,
  Warp,
  LLVM,
  Ptx,
  Cubin,
  Sass,
  Library
};
static_assert(static_cast<Level>(Format::LLVM) == Level::LLVM);

class CompileCommand final : public Command {
public:
  explicit CompileCommand(cl::SubCommand &sub)
      : source(sub),
        format(
            "emit", cl::desc("What to give"), cl::init(Format::Ptx),
            cl::values(
                clEnumValN(Format::Ein, "ein", "MLIR of whole tensors"),
                clEnumValN(Format::Tile, "tile",
                           "MLIR of one thread block's tiles"),
                clEnumValN(Format::Warp, "warp",
                           "MLIR of the hardware's operations"),
                clEnumValN(Format::LLVM, "llvm",
                           "MLIR in the llvm and nvvm dialects"),
                clEnumValN(Format::Ptx, "ptx", "PTX (the default)"),
                clEnumValN(Format::Cubin, "cubin", "Machine code; needs ptxas"),
                clEnumValN(Format::Sass, "sass",
                           "Its listing; needs nvdisasm too"),
                clEnumValN(Format::Library, "lib",
                           "A C header and an object file")),
            cl::sub(sub)),
        stopBefore("stop-before", cl::value_desc("PASS"),
                   cl::desc("Give the MLIR that this pass would get"),
                   cl::sub(sub)),
        output("o", cl::value_desc("OUT"), cl::desc("Write to this file"),
               cl::sub(sub)) {}

  Status parse() override;
  Status run(Report &report) override;

private:
  Status parseLibrary();
  Status emitLibrary(Report &report) const;
  Result<std::string> emit(const CompileRequest &request, Report &report) const;

  KernelOptions source;
  cl::opt<Format> format;
  cl::opt<std::string> stopBefore, output;
  LibraryPaths library;
};
} // namespace

Status CompileCommand::parse() {
  if (Status status = source.parse(); !status)
    return status;
  if (!stopBefore.empty() && format.getNumOccurrences())
    return makeError("--stop-before gives MLIR, so it takes no --emit");
  if (format == Format::Library)
    return parseLibrary();
  if (format == Format::Cubin && output.empty())
    return makeError("a cubin is binary, so it needs -o OUT");
  if (KernelFile::isMlir(source.path) && !source.sizes.empty())
    return makeError("-D does not apply to MLIR, which records its sizes");
  if (llvm::sys::fs::equivalent(source.path, output))
    return makeError("-o would overwrite the input, ", source.path.getValue());
  return {};
}

Status CompileCommand::parseLibrary() {
  if (KernelFile::isMlir(source.path))
    return makeError("--emit lib needs source, as MLIR is only one variant");
  Result<LibraryPaths> paths = LibraryPaths::parse(output);
  if (!paths)
    return paths.error();
  library = *paths;
  for (const std::string &path : {library.header, library.object})
    if (llvm::sys::fs::equivalent(source.path, path))
      return makeError("-o would overwrite the input, ", path);
  return {};
}

Status CompileCommand::emitLibrary(Report &report) const {
  Result<SourceText> text = readSource(source.path);
  if (!text)
    return text.error();
  Result<std::vector<Plan>> plans = compileLibrary(
      {*text, source.kernel, source.architecture, source.sizes, &llvm::errs()});
  if (!plans)
    return plans.error();
  llvm::json::Object kernels;
  for (const Plan &plan : *plans) {
    llvm::json::Array architectures;
    for (const Variant &variant : plan.variants)
      architectures.push_back(variant.architecture);
    kernels[plan.signature.name] = std::move(architectures);
  }
  report.json["variants"] = std::move(kernels);
  report.json["header"] = jsonText(library.header);
  report.json["path"] = jsonText(library.object);
  return writeLibrary(library, *plans);
}

static llvm::json::Array describeLaunches(const Variant &variant,
                                          const Signature &signature) {
  llvm::json::Array launches;
  for (const Launch &launch : variant.launches)
    launches.push_back(
        llvm::json::Object{{"entry", launch.entry},
                           {"blocks", launch.blocks.toString(signature.sizes)},
                           {"threads", launch.threads},
                           {"cluster_size", launch.clusterSize},
                           {"shared_bytes", launch.sharedBytes}});
  return launches;
}

Result<std::string> CompileCommand::emit(const CompileRequest &request,
                                         Report &report) const {
  if (!stopBefore.empty())
    return compileToMlir(request, Level::LLVM, stopBefore);
  if (format <= Format::LLVM)
    return compileToMlir(request, static_cast<Level>(format.getValue()));
  Result<Plan> plan = compileToPlan(request);
  if (!plan)
    return plan.error();
  const Variant &variant = plan->variants.front();
  report.json["architecture"] = variant.architecture;
  report.json["launches"] = describeLaunches(variant, plan->signature);
  if (format == Format::Ptx)
    return variant.ptx;
  Result<std::string> cubin =
      assemble(variant.ptx, variant.architecture, llvm::errs());
  return cubin && format == Format::Sass ? disassemble(*cubin, llvm::errs())
                                         : cubin;
}

Status CompileCommand::run(Report &report) {
  if (format == Format::Library)
    return emitLibrary(report);
  Result<KernelFile> file = source.load();
  if (!file)
    return file.error();
  Result<Assumptions> assumptions =
      assumeRowMajor(file->signature(), source.sizes);
  if (!assumptions)
    return assumptions.error();
  std::string architecture = source.architecture.empty()
                                 ? CompileRequest().architecture
                                 : source.architecture.getValue();
  report.json["kernel"] = file->signature().name;
  Result<std::string> code =
      emit(file->request(architecture, *assumptions, &llvm::errs()), report);
  if (!code)
    return code.error();

  if (output.empty() || output == "-") {
    report.json["code"] = jsonText(*code);
    report.text = std::move(*code);
    return {};
  }
  report.json["path"] = jsonText(output);
  return writeFile(output, *code);
}

std::unique_ptr<Command> heddle::createCompileCommand(cl::SubCommand &sub) {
  return std::make_unique<CompileCommand>(sub);
}
