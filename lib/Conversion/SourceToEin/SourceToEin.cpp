//===- SourceToEin.cpp - From the syntax tree to ein ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Conversion/SourceToEin.h"

#include "Request.h"
#include "Statements.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::import;

static Value declareSize(ScalarBuilder &b, StringRef name,
                         const SizeAssumption &assumed) {
  auto size = ein::SizeOp::create(b, b.getI64Type(), name, assumed.multipleOf,
                                  assumed.hint, nullptr, nullptr);
  size.setExact(assumed.exact);
  size.setMost(assumed.atMost);
  size.setLeast(assumed.atLeast);
  return assumed.exact ? b.index(*assumed.exact) : size;
}

/// \p assumed is null for a `let`.
static Value declareTensor(ScalarBuilder &b, ExprImporter &exprs,
                           const ast::Tensor &tensor,
                           const TensorAssumption *assumed) {
  b.setLoc(exprs.locate(tensor.location));
  Type element = storedTypeOf(b, tensor.type);
  if (tensor.role == ast::Tensor::Role::Scalar)
    return ein::ScalarOp::create(b, element, tensor.name);

  SmallVector<Value> extents;
  for (const ast::Expr *extent : tensor.extents)
    extents.push_back(exprs.importExtent(*extent));
  if (!assumed)
    return b.temporary(tensor.name, element, extents);
  auto type = ein::TensorType::get(
      b.getContext(), element, extents.size(), assumed->unitDimension,
      std::max(assumed->alignment, byteSizeOf(tensor.type)));
  return ein::TensorOp::create(b, type, tensor.name, extents,
                               /*temporary=*/false, /*replaceable=*/false,
                               ein::PlacementAttr());
}

/// Whether \p value is below 2^30, given that every size and every dimension
/// of a parameter is.
static bool isNarrow(Value value) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)))
    return constant.isSignedIntN(31);
  if (value.getDefiningOp<ein::SizeOp>() ||
      llvm::any_of(value.getUsers(), [](Operation *user) {
        auto tensor = dyn_cast<ein::TensorOp>(user);
        return tensor && !tensor.getTemporary();
      }))
    return true;
  Operation *op = value.getDefiningOp();
  if (auto difference = dyn_cast<arith::SubIOp>(op))
    return isNarrow(difference.getLhs()) &&
           matchPattern(difference.getRhs(), m_ConstantInt(&constant)) &&
           constant.isIntN(16);
  return isa<arith::MinSIOp, arith::MaxSIOp, ein::FloorDivOp, ein::ModOp>(op) &&
         llvm::all_of(op->getOperands(), isNarrow);
}

/// A call's guard says nothing of a range such as `0..M * N`.
static bool hasNarrowRanges(ein::KernelOp kernel) {
  WalkResult result = kernel.walk([&](Operation *op) {
    if (!isa<ein::TensorOp, ein::StageOp, ein::ReduceOp>(op))
      return WalkResult::advance();
    OperandRange bounds = op->getOperands();
    if (auto reduce = dyn_cast<ein::ReduceOp>(op))
      bounds = bounds.drop_back(reduce.getInits().size());
    return WalkResult(success(llvm::all_of(bounds, [](Value bound) {
      return !ein::isHostValue(bound) || isNarrow(bound);
    })));
  });
  return !result.wasInterrupted();
}

/// A read must still be checked where folding has found its value unneeded, as
/// in `0 * X[J[i]]`.
static void keepChecksOfDeadReads(ein::KernelOp kernel) {
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumRegions() || !op->getParentOfType<ein::StageOp>() ||
        !isOpTriviallyDead(op))
      return;
    if (auto load = dyn_cast<ein::LoadOp>(op); load && load.getChecked()) {
      ScalarBuilder b(load.getLoc(), load);
      Value inside =
          b.inside(load.getSubscripts(),
                   ein::declarationOf(load.getTensor()).getExtents());
      b.setInsertionPointToStart(
          scf::IfOp::create(b, b.with<arith::XOrIOp>(inside, 1)).thenBlock());
      ein::FaultOp::create(b, load.getTensor());
    }
    op->erase();
  });
}

OwningOpRef<ModuleOp>
heddle::importKernel(MLIRContext &context, StringRef fileName,
                     const ast::Kernel &kernel, const ast::Schedule *schedule,
                     StringRef architecture, const Assumptions &assumptions) {
  context.loadDialect<ein::EinDialect, math::MathDialect, scf::SCFDialect>();
  ScalarBuilder b(UnknownLoc::get(&context), &context);
  ExprImporter exprs(b, kernel, b.getStringAttr(fileName));
  b.setLoc(exprs.locate(kernel.location));

  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  auto op = ein::KernelOp::create(b, kernel.name, architecture,
                                  /*narrow=*/false, assumptions.narrowOffsets,
                                  /*approximated=*/false, nullptr, nullptr);
  b.createBlock(&op.getBodyRegion());

  const Signature &signature = kernel.signature;
  for (auto [number, name] : llvm::enumerate(signature.sizes))
    exprs.sizes[number] = declareSize(b, name, assumptions.sizes[number]);
  for (auto [number, tensor] : llvm::enumerate(kernel.tensors))
    exprs.tensors[number] = declareTensor(b, exprs, tensor,
                                          number < signature.parameters.size()
                                              ? &assumptions.tensors[number]
                                              : nullptr);
  for (const Parameter &parameter : signature.parameters)
    for (unsigned input : parameter.mayAlias)
      ein::declarationOf(exprs.tensors[input]).setReplaceable(true);
  if (schedule)
    importSchedule(*schedule, exprs, op);
  importStatements(b, exprs, kernel);

  keepChecksOfDeadReads(op);
  ein::tidy(op);
  op.setNarrow(assumptions.narrowIndices && hasNarrowRanges(op));
  return module;
}

Assumptions heddle::assumptionsOf(ein::KernelOp kernel,
                                  const Signature &signature) {
  Assumptions assumptions;
  assumptions.narrowIndices = kernel.getNarrow();
  assumptions.narrowOffsets = kernel.getNarrowOffsets();
  for (const std::string &name : signature.sizes) {
    SizeAssumption &assumed = assumptions.sizes.emplace_back();
    for (auto size : kernel.getOps<ein::SizeOp>())
      if (size.getName() == name)
        assumed = {size.getExact(), int64_t(size.getMultiple()),
                   int64_t(size.getHint()), size.getMost(),
                   int64_t(size.getLeast())};
  }
  for (const Parameter &parameter : signature.parameters) {
    TensorAssumption &assumed = assumptions.tensors.emplace_back();
    for (auto tensor : kernel.getOps<ein::TensorOp>())
      if (!tensor.getTemporary() && tensor.getName() == parameter.name)
        assumed = {tensor.getType().getUnit(), tensor.getType().getAlign()};
  }
  return assumptions;
}
