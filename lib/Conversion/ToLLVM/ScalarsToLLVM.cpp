//===- ScalarsToLLVM.cpp - Arithmetic and loops to LLVM -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/ScalarBuilder.h"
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

#include <numbers>

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_SCALARSTOLLVMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

static bool mayApproximate(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged && flagged.getFastMathFlagsAttr() &&
         op->getResult(0).getType().isF32() &&
         arith::bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                                   arith::FastMathFlags::afn);
}

/// An exponential is 0 where it would be subnormal. A quotient keeps the whole
/// range, in fewer instructions than the assembler's own.
static Value buildApproximation(ein::ScalarBuilder &b, Operation *op) {
  Type type = b.getF32Type();
  auto call = [&](StringRef name, Value operand) {
    return LLVM::CallIntrinsicOp::create(
               b, type, b.getStringAttr("llvm.nvvm." + name), operand)
        .getResult(0);
  };
  auto times = [&](Value x, Value y) { return b.make<arith::MulFOp>(x, y); };
  Value x = op->getOperand(0);
  if (isa<math::SqrtOp>(op))
    return call("sqrt.approx.f", x);
  if (isa<math::ExpOp>(op))
    return call("ex2.approx.ftz", times(x, b.real(type, std::numbers::log2e)));
  // All but the last two steps are shared where the divisor is.
  Value y = op->getOperand(1), size = b.make<math::AbsFOp>(y);
  Value scale = b.select(
      b.compare(arith::CmpFPredicate::OLT, size, b.real(type, 0x1p-126)),
      b.real(type, 0x1p24), b.real(type, 1));
  scale = b.select(
      b.compare(arith::CmpFPredicate::OGT, size, b.real(type, 0x1p126)),
      b.real(type, 0.25), scale);
  return times(times(x, scale), call("rcp.approx.ftz.f", times(y, scale)));
}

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
                if (!isa<arith::DivFOp, math::ExpOp, math::SqrtOp>(op) ||
                    !mayApproximate(op))
                  return needsLibdevice(op) ? callLibdevice(op, module)
                                            : success();
                ein::ScalarBuilder builder(op->getLoc(), op);
                op->getResult(0).replaceAllUsesWith(
                    buildApproximation(builder, op));
                op->erase();
                return success();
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
