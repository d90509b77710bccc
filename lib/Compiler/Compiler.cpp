//===- Compiler.cpp - From source to a plan -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Compiler/Compiler.h"

#include "heddle/Compiler/Pipeline.h"
#include "heddle/Conversion/SourceToEin.h"
#include "heddle/Frontend/Frontend.h"
#include "heddle/Schedule/Architecture.h"
#include "heddle/Schedule/Proposals.h"
#include "heddle/Target/Target.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace heddle;

// The module's attributes that hold its Origin.
static constexpr StringLiteral fileAttrName = "ein.file",
                               sourceAttrName = "ein.source";

namespace {
/// One kernel on its way down, and the diagnostics that it has met.
class Compilation {
public:
  explicit Compilation(llvm::raw_ostream *remarks)
      : context(MLIRContext::Threading::DISABLED), remarks(remarks) {
    DialectRegistry registry;
    registerDialects(registry);
    registerTranslations(registry);
    context.appendDialectRegistry(registry);
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &diagnostic) { report(diagnostic); });
  }

  Status loadMlir(const SourceText &mlir);
  Status load(const CompileRequest &request);
  Status lower(Level level, StringRef stopBefore = "");
  Result<Origin> origin();
  Result<Plan> plan();
  std::vector<std::string> propose();
  std::string print();

private:
  Status parseSource(const SourceText &source, StringRef kernelName,
                     StringRef schedule = "");
  void report(Diagnostic &diagnostic);
  Error takeErrors() { return {StringRef(errors).rtrim().str()}; }
  ein::KernelOp kernelOp() { return *module->getOps<ein::KernelOp>().begin(); }

  MLIRContext context;
  llvm::raw_ostream *remarks;
  std::string errors;
  llvm::SourceMgr mlirFile;
  std::optional<ast::Program> program;
  const ast::Kernel *kernel = nullptr;
  OwningOpRef<ModuleOp> module;
};
} // namespace

void Compilation::report(Diagnostic &diagnostic) {
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  std::string prefix =
      place ? llvm::formatv("{0}:{1}:{2}: ", place.getFilename().getValue(),
                            place.getLine(), place.getColumn())
                  .str()
            : "";
  if (diagnostic.getSeverity() != DiagnosticSeverity::Error) {
    if (remarks)
      *remarks << prefix << "remark: " << diagnostic << '\n';
    return;
  }
  llvm::raw_string_ostream out(errors);
  if (place && mlirFile.getNumBuffers() &&
      place.getFilename() == mlirFile.getMemoryBuffer(1)->getBufferIdentifier())
    mlirFile.PrintMessage(
        out,
        mlirFile.FindLocForLineAndColumn(1, place.getLine(), place.getColumn()),
        llvm::SourceMgr::DK_Error, diagnostic.str());
  else if (place && program && place.getFilename() == program->fileName)
    out << renderError(*program, {place.getLine(), place.getColumn()},
                       diagnostic.str())
        << '\n';
  else
    out << prefix << (place ? "error: " : "") << diagnostic << '\n';
}

Status Compilation::parseSource(const SourceText &source, StringRef kernelName,
                                StringRef schedule) {
  Result<ast::Program> parsed =
      schedule.empty() ? parseProgram(source.name, source.text)
                       : parseWithSchedule(source.name, source.text, schedule);
  if (!parsed)
    return parsed.error();
  program = std::move(*parsed);
  Result<const ast::Kernel *> found = findKernel(*program, kernelName);
  if (!found)
    return found.error();
  kernel = *found;
  return {};
}

Status Compilation::loadMlir(const SourceText &mlir) {
  mlirFile.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(mlir.text, mlir.name), SMLoc());
  module = parseSourceFile<ModuleOp>(mlirFile, &context);
  if (!module)
    return takeErrors();
  if (!llvm::hasSingleElement(module->getOps<ein::KernelOp>()))
    return Error{mlir.name + " must hold exactly one ein.kernel"};
  return {};
}

Result<Origin> Compilation::origin() {
  auto file = module.get()->getAttrOfType<StringAttr>(fileAttrName);
  auto source = module.get()->getAttrOfType<StringAttr>(sourceAttrName);
  if (!file || !source)
    return Error{llvm::formatv("the module lacks the attributes {0} and {1}, "
                               "which `heddle compile` writes, "
                               "and from which the kernel's signature is read",
                               fileAttrName, sourceAttrName)};
  return Origin{{file.str(), source.str()}, kernelOp().getName().str()};
}

/// Keeps the lines and columns of everything else.
static std::string withoutComments(StringRef source) {
  SmallVector<StringRef> lines;
  source.split(lines, '\n');
  for (StringRef &line : lines)
    line = line.split('#').first;
  return llvm::join(lines, "\n");
}

Status Compilation::load(const CompileRequest &request) {
  if (request.isMlir) {
    if (Status status = loadMlir(request.source); !status)
      return status;
    Result<Origin> from = origin();
    return from ? parseSource(from->source, from->kernel) : from.error();
  }
  if (!Architecture::find(request.architecture))
    return Error{"unknown architecture '" + request.architecture + "'; use " +
                 llvm::join(architectureNames(), ", ")};
  if (Status status =
          parseSource(request.source, request.kernel, request.schedule);
      !status)
    return status;
  module = importKernel(context, request.source.name, *kernel,
                        kernel->scheduleFor(request.architecture),
                        request.architecture, request.assumptions);
  module.get()->setAttr(fileAttrName,
                        StringAttr::get(&context, request.source.name));
  module.get()->setAttr(
      sourceAttrName,
      StringAttr::get(&context, withoutComments(request.source.text)));
  return {};
}

Status Compilation::lower(Level level, StringRef stopBefore) {
  std::vector<PipelineStep> steps = createPipeline();
  auto names = llvm::map_to_vector(
      steps, [](PipelineStep &step) { return step.pass->getArgument(); });
  if (!stopBefore.empty() && !llvm::is_contained(names, stopBefore))
    return Error{"there is no pass '" + stopBefore.str() +
                 "'; the passes are " + llvm::join(names, ", ")};

  PassManager passes(&context, ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  for (PipelineStep &step : steps) {
    if (step.level > level || step.pass->getArgument() == stopBefore)
      break;
    passes.addPass(std::move(step.pass));
  }
  if (failed(passes.run(*module)))
    return takeErrors();
  return {};
}

std::string Compilation::print() {
  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out);
  return text;
}

Result<Plan> Compilation::plan() {
  Variant variant{assumptionsOf(kernelOp(), kernel->signature),
                  kernelOp().getArch().str()};
  if (failed(planLaunches(kernelOp(), kernel->signature, variant)))
    return takeErrors();
  kernelOp().erase();
  FailureOr<std::string> ptx = translateToPtx(*module, variant.architecture);
  if (failed(ptx))
    return takeErrors();
  variant.ptx = *std::move(ptx);
  return Plan{kernel->signature, {std::move(variant)}};
}

std::vector<std::string> Compilation::propose() {
  StringRef architecture = kernelOp().getArch();
  std::string opening =
      concat("schedule ", kernel->name, " for ", architecture.str(), " {\n");
  // The IR has obeyed these already, and no longer holds them.
  if (const ast::Schedule *own = kernel->scheduleFor(architecture))
    for (const ast::Schedule::Placement &placement : own->placements)
      opening +=
          concat(placement.place == ast::Schedule::Place::Store ? "  store "
                                                                : "  inline ",
                 placement.tensor, "\n");
  std::vector<std::string> blocks = proposeDirectives(kernelOp());
  for (std::string &block : blocks)
    block = concat(opening, block, "}\n");
  return blocks;
}

std::vector<std::string> heddle::architectureNames() {
  std::vector<std::string> names;
  for (const Architecture &architecture : Architecture::all())
    names.push_back(architecture.name.str());
  return names;
}

Result<std::string> heddle::architectureForDevice(int major, int minor) {
  if (major < 8)
    return Error{llvm::formatv("this GPU has compute capability {0}.{1}, but "
                               "Heddle needs 8.0 or later; "
                               "use a newer GPU, or --device emu",
                               major, minor)};
  std::string name = llvm::formatv("sm_{0}{1}", major, minor);
  for (const std::string &exact : {name, name + "a"})
    if (Architecture::find(exact))
      return exact;
  // The driver compiles Ampere's PTX for later GPUs. Those for workstations
  // have only the shared memory of sm_86.
  return std::string(major >= 12 ? "sm_86" : "sm_80");
}

Result<Origin> heddle::originOfMlir(const SourceText &mlir) {
  Compilation compilation(nullptr);
  if (Status status = compilation.loadMlir(mlir); !status)
    return status.error();
  return compilation.origin();
}

Result<std::string> heddle::compileToMlir(const CompileRequest &request,
                                          Level level, StringRef stopBefore) {
  Compilation compilation(request.remarks);
  Status status = compilation.load(request);
  if (status)
    status = compilation.lower(level, stopBefore);
  if (!status)
    return status.error();
  return compilation.print();
}

Result<Plan> heddle::compileToPlan(const CompileRequest &request) {
  Compilation compilation(request.remarks);
  Status status = compilation.load(request);
  if (status)
    status = compilation.lower(Level::LLVM);
  if (!status)
    return status.error();
  return compilation.plan();
}

Result<std::vector<std::string>>
heddle::proposeSchedules(const CompileRequest &request) {
  Compilation compilation(nullptr);
  Status status = compilation.load(request);
  if (status)
    status = compilation.lower(Level::Ein, "ein-choose-schedule");
  if (!status)
    return status.error();
  return compilation.propose();
}
