//===- ScalarsToLLVM.cpp - Arithmetic and loops to LLVM -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Conversion/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_SCALARSTOLLVMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

static bool needsLibdevice(Operation *op) {
  return isa<math::ExpOp, math::Exp2Op, math::ExpM1Op, math::LogOp,
             math::Log2Op, math::Log1pOp, math::RsqrtOp, math::TanhOp,
             math::ErfOp, math::SinOp, math::CosOp, math::ErfcOp, math::PowFOp,
             arith::RemFOp>(op);
}

static LogicalResult callLibdevice(Operation *op, ModuleOp module) {
  Type type = op->getResult(0).getType();
  if (!type.isF32() && !type.isF64())
    return op->emitOpError("is computed only in f32 and f64");
  StringRef function = isa<math::PowFOp>(op)    ? "pow"
                       : isa<arith::RemFOp>(op) ? "fmod"
                                                : op->getName().stripDialect();
  OpBuilder builder(op);
  FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
      builder, module, ("__nv_" + function + (type.isF32() ? "f" : "")).str(),
      llvm::to_vector(op->getOperandTypes()), type);
  if (failed(callee))
    return failure();
  op->replaceAllUsesWith(
      LLVM::CallOp::create(builder, op->getLoc(), *callee, op->getOperands()));
  op->erase();
  return success();
}

namespace {
struct ScalarsToLLVM : heddle::impl::ScalarsToLLVMPassBase<ScalarsToLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto functions =
        llvm::to_vector_of<Operation *>(module.getOps<LLVM::LLVMFuncOp>());
    for (Operation *function : functions)
      if (function
              ->walk([&](Operation *op) -> WalkResult {
                return needsLibdevice(op) ? callLibdevice(op, module)
                                          : success();
              })
              .wasInterrupted())
        return signalPassFailure();

    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalDialect("nvvm");
    ConversionConfig config;
    config.allowPatternRollback = false;
    if (failed(applyFullConversion(functions, target, std::move(patterns),
                                   config)))
      signalPassFailure();
  }
};
} // namespace
