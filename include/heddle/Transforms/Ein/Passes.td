//===- Passes.td - Passes on the ein dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_EIN_PASSES_TD
#define HEDDLE_TRANSFORMS_EIN_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandScalarsPass : Pass<"ein-expand-scalars"> {
  let summary = "Spell out ein's scalar operations in arith, math and scf";
  let description = [{
    Leaves only plain `ein.load`, `ein.store` and `ein.fault` of the ops that a
    thread runs. Reductions become loops, and a float sum of products uses
    `math.fma`. Divisions, saturating casts and every conversion of an `f8`
    value become arithmetic that `sm_80` has. The host's arithmetic, directly
    in an `ein.kernel`, stays as it is.

    ```mlir
    %x = ein.load checked %X[%i] : !f32_1d
    ```

    becomes

    ```mlir
    %inside = arith.cmpi ult, %i, %N : i64
    %x = scf.if %inside -> (f32) {
      %0 = ein.load %X[%i] : !f32_1d
      scf.yield %0 : f32
    } else {
      ein.fault %X : !f32_1d
      %zero = arith.constant 0.0 : f32
      scf.yield %zero : f32
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect"];
}

#endif // HEDDLE_TRANSFORMS_EIN_PASSES_TD
