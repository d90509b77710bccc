//===- Ein.h - The ein dialect --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_EIN_H
#define HEDDLE_DIALECTS_EIN_EIN_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Ein/EinDialect.h.inc"
#include "Ein/EinEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Ein/EinAttributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Ein/EinTypes.h.inc"
#define GET_OP_CLASSES
#include "Ein/EinOps.h.inc"

namespace heddle::ein {

/// The op that defines \p tensor, which gives its name and extents.
inline TensorOp declarationOf(mlir::Value tensor) {
  return tensor.getDefiningOp<TensorOp>();
}

/// Whether \p value is computed before any stage runs.
inline bool isHostValue(mlir::Value value) {
  return mlir::isa<KernelOp>(value.getParentBlock()->getParentOp());
}

/// Copies \p block for the given \p arguments, up to its last op, which is a
/// yield or a store. Returns the operands that this op would have.
llvm::SmallVector<mlir::Value> inlineCopy(mlir::OpBuilder &builder,
                                          mlir::Block &block,
                                          mlir::ValueRange arguments);

} // namespace heddle::ein

#endif // HEDDLE_DIALECTS_EIN_EIN_H
