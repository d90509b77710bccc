//===- heddle-opt.cpp - Run passes on Heddle's IR -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/Ein.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<heddle::ein::EinDialect, mlir::arith::ArithDialect,
                  mlir::math::MathDialect, mlir::scf::SCFDialect>();

  mlir::registerCanonicalizer();
  mlir::registerCSE();
  mlir::registerLoopInvariantCodeMotion();
  heddle::ein::registerEinPasses();

  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Heddle's pass driver\n", registry));
}
