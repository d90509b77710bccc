//===- Ptx.cpp - LLVM's optimiser and NVPTX back end ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Target/Target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <mutex>

using namespace llvm;

// NVIDIA's maths library, embedded so that the compiler needs no toolkit.
asm(".pushsection .rodata\n"
    ".balign 4\n"
    "heddleLibdeviceBegin: .incbin \"" HEDDLE_LIBDEVICE "\"\n"
    "heddleLibdeviceEnd:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden")))
const char heddleLibdeviceBegin[],
    heddleLibdeviceEnd[];

void heddle::registerTranslations(mlir::DialectRegistry &registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
  mlir::registerNVVMDialectTranslation(registry);
}

static void initializeBackEnd() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // Shared addresses have 32 bits, and the passes have chosen access widths.
  // LLVM takes these settings only as options.
  for (StringRef name :
       {"nvptx-short-ptr", "disable-nvptx-load-store-vectorizer",
        "disable-vector-combine"})
    cl::getRegisteredOptions().lookup(name)->addOccurrence(0, name, "true");
}

static std::unique_ptr<TargetMachine> createMachine(StringRef architecture) {
  static std::once_flag once;
  std::call_once(once, initializeBackEnd);
  Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  // Only the passes contract to FMA, so that equal expressions give equal bits.
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, architecture, "+ptx80", options,
                                std::nullopt, std::nullopt,
                                CodeGenOptLevel::Default));
}

static bool linkLibdevice(Module &module) {
  if (none_of(module, [](Function &function) {
        return function.getName().starts_with("__nv_");
      }))
    return true;
  StringRef bitcode(heddleLibdeviceBegin,
                    heddleLibdeviceEnd - heddleLibdeviceBegin);
  std::unique_ptr<Module> library = cantFail(
      getLazyBitcodeModule({bitcode, "libdevice"}, module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  return !Linker::linkModules(
      module, std::move(library), Linker::LinkOnlyNeeded,
      [](Module &linked, const StringSet<> &added) {
        internalizeModule(linked, [&](const GlobalValue &value) {
          return !added.contains(value.getName());
        });
      });
}

/// MLIR cannot say these things. Without them LLVM copies instructions that a
/// whole warp must execute together into both arms of a branch, and does not
/// merge equal reads of constant memory.
static void describeInstructions(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && call->isInlineAsm()) {
        auto *text = cast<InlineAsm>(call->getCalledOperand());
        call->setDoesNotThrow();
        if (text->getAsmString().contains(".aligned"))
          call->setConvergent();
        if (!text->hasSideEffects()) {
          call->setDoesNotAccessMemory();
          call->addFnAttr(Attribute::WillReturn);
        }
      }
}

/// A kernel's PTX is then one function, with no calls.
static void inlineEveryCallee(Module &module) {
  for (Function &function : module)
    if (function.hasLocalLinkage()) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallBase>(user))
          call->removeFnAttr(Attribute::NoInline);
    }
}

/// Gives each function a debug scope, without which the locations of its ops
/// would not become `.loc` directives.
static void requestLineInformation(mlir::ModuleOp module) {
  using namespace mlir::LLVM;
  mlir::Builder builder(module);
  auto newId = [&] {
    return mlir::DistinctAttr::create(builder.getUnitAttr());
  };
  for (auto function : module.getOps<LLVMFuncOp>()) {
    auto place = function.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    if (!place || function.isExternal())
      continue;
    auto file = builder.getAttr<DIFileAttr>(place.getFilename(),
                                            builder.getStringAttr(""));
    auto unit = DICompileUnitAttr::get(
        newId(), dwarf::DW_LANG_C, file, builder.getStringAttr("heddle"),
        /*isOptimized=*/true, DIEmissionKind::DebugDirectivesOnly);
    auto scope = DISubprogramAttr::get(
        builder.getContext(), newId(), unit, file, function.getNameAttr(),
        function.getNameAttr(), file, place.getLine(), place.getLine(),
        DISubprogramFlags::Definition | DISubprogramFlags::Optimized,
        DISubroutineTypeAttr::get(builder.getContext(), {}), {}, {});
    function->setLoc(builder.getFusedLoc(function.getLoc(), scope));
  }
}

static void optimize(Module &module, TargetMachine &machine) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving =
      false;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2)
      .run(module, modules);
}

/// The upper `bf16` of a word is an `f32` once the lower is cleared, which
/// takes one instruction where the back end would spend two.
static void widenUpperHalves(Module &module) {
  using namespace PatternMatch;
  for (Function &function : module)
    for (Instruction &wide : make_early_inc_range(instructions(function))) {
      Value *pair = nullptr;
      if (!match(&wide, m_FPExt(m_ExtractElt(m_Value(pair), m_One()))) ||
          !wide.getType()->isFloatTy() ||
          pair->getType() !=
              FixedVectorType::get(Type::getBFloatTy(module.getContext()), 2))
        continue;
      IRBuilder<> builder(&wide);
      Value *word = builder.CreateBitCast(pair, builder.getInt32Ty());
      wide.replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateAnd(word, 0xffff0000), wide.getType()));
      wide.eraseFromParent();
    }
}

/// LLVM adds an empty debug section to the directives, and escapes a quote in a
/// file's name in a way that ptxas takes for the name's end.
static std::string tidyLineInformation(StringRef ptx) {
  std::string tidy;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    if (line.starts_with("\t.section\t.debug_"))
      continue;
    while (line.contains('\\')) {
      auto [plain, escaped] = line.split('\\');
      tidy += plain.str() + '\\';
      tidy += escaped.starts_with('"') ? "042" : escaped.take_front();
      line = escaped.substr(1);
    }
    tidy += line;
    tidy += '\n';
  }
  return tidy;
}

mlir::FailureOr<std::string> heddle::translateToPtx(mlir::ModuleOp source,
                                                    StringRef architecture) {
  std::unique_ptr<TargetMachine> machine = createMachine(architecture);
  source->setAttr("llvm.data_layout",
                  mlir::StringAttr::get(
                      source.getContext(),
                      machine->createDataLayout().getStringRepresentation()));
  requestLineInformation(source);
  LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(source, context, "heddle");
  if (!module)
    return failure();
  module->setTargetTriple(machine->getTargetTriple());
  describeInstructions(*module);
  if (!linkLibdevice(*module))
    return source.emitError("could not link libdevice");
  inlineEveryCallee(*module);
  optimize(*module, *machine);
  widenUpperHalves(*module);

  SmallString<0> ptx;
  raw_svector_ostream out(ptx);
  legacy::PassManager codegen;
  if (machine->addPassesToEmitFile(codegen, out, nullptr,
                                   CodeGenFileType::AssemblyFile))
    return source.emitError("this LLVM cannot emit PTX");
  codegen.run(*module);
  return tidyLineInformation(ptx);
}
