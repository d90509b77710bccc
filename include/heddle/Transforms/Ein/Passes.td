//===- Passes.td - Passes on the ein dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_EIN_PASSES_TD
#define HEDDLE_TRANSFORMS_EIN_PASSES_TD

include "mlir/Pass/PassBase.td"

def FusePass : Pass<"ein-fuse"> {
  let summary = "Compute temporaries where they are read";
  let description = [{
    Inlines the stage that defines a temporary if it is a few scalar ops, or if
    one read visits each element at most once. It keeps the temporary if that
    would lose a fault, a padded read, or a name that the schedule mentions.
    `placement` overrides the choice. Temporaries that nothing reads are erased.

    ```mlir
    ein.stage "T" ["i"] to (%N) {
    ^bb0(%i: i64):
      %x = ein.load %X[%i] : !f32_1d
      %e = math.exp %x : f32
      ein.store %e, %T[%i] : !f32_1d
    }
    ein.stage "Y" ["j"] to (%N) {
    ^bb0(%j: i64):
      %t = ein.load %T[%j] : !f32_1d
      ein.store %t, %Y[%j] : !f32_1d
    }
    ```

    becomes

    ```mlir
    ein.stage "Y" ["j"] to (%N) {
    ^bb0(%j: i64):
      %x = ein.load %X[%j] : !f32_1d
      %e = math.exp %x : f32
      ein.store %e, %Y[%j] : !f32_1d
    }
    ```
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def HoistFactorsPass : Pass<"ein-hoist-factors"> {
  let summary = "Move constant factors out of float sums";
  let description = [{
    A factor or a divisor of the term that does not depend on the sum's indices
    is applied to the result instead, which leaves a bare product for the matrix
    instructions. It never crosses a cast. An empty sum stays 0, whatever the
    factor.

    ```mlir
    %sum = ein.reduce ["k"] from (%c0) to (%K) init (%zero : f32) term {
    ^bb0(%k: i64):
      %x = ein.load %X[%k] : !f32_1d
      %t = arith.mulf %alpha, %x : f32
      ein.yield %t : f32
    } merge {...} -> f32
    ```

    becomes

    ```mlir
    %bare = ein.reduce ["k"] from (%c0) to (%K) init (%zero : f32) term {
    ^bb0(%k: i64):
      %x = ein.load %X[%k] : !f32_1d
      ein.yield %x : f32
    } merge {...} -> f32
    %any = arith.cmpi sgt, %K, %c0 : i64
    %factor = arith.select %any, %alpha, %one : f32
    %sum = arith.mulf %bare, %factor : f32
    ```
  }];
}

def HoistReductionsPass : Pass<"ein-hoist-reductions"> {
  let summary = "Compute a repeated reduction once, in a stage of its own";
  let description = [{
    Applies to a reduction that ignores some enclosing index, if the host knows
    the ranges of those that it uses. One that may fault is moved only if it is
    in no branch, and is skipped when an ignored range is empty.

    ```mlir
    ein.stage "Y" ["i", "j"] to (%M, %N) {
    ^bb0(%i: i64, %j: i64):
      %sum = ein.reduce ["k"] ... ein.load %X[%i, %k] ...
      ...
    }
    ```

    becomes

    ```mlir
    %Y_k = ein.tensor temporary "Y_k"[%M] : !f32_1d
    ein.stage "Y_k" ["i"] to (%M) {
    ^bb0(%i: i64):
      %sum = ein.reduce ["k"] ... ein.load %X[%i, %k] ...
      ein.store %sum, %Y_k[%i] : !f32_1d
    }
    ein.stage "Y" ["i", "j"] to (%M, %N) {
    ^bb0(%i: i64, %j: i64):
      %sum = ein.load %Y_k[%i] : !f32_1d
      ...
    }
    ```
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def SpeculateContractionsPass : Pass<"ein-speculate-contractions"> {
  let summary = "Compute a contraction whether or not its branch is taken";
  let description = [{
    A tile's threads must all take part in a contraction, so it leaves the
    branches of `where`, unless it may fault or reads its range from memory.

    ```mlir
    %y = scf.if %isLower {
      %sum = ein.reduce ["k"] ...
      scf.yield %sum
    ```

    becomes

    ```mlir
    %sum = ein.reduce ["k"] ...
    %y = scf.if %isLower {
      scf.yield %sum
    ```
  }];
}

def SplitReductionsPass : Pass<"ein-split-reductions"> {
  let summary = "Obey the `split` directive";
  let description = [{
    One stage reduces each part of the range, and the original stage merges the
    parts. A part is a whole number of the requested tiles, or of 64 terms, so
    the last parts may be short or empty. With `split k = 8`,

    ```mlir
    ein.stage "Y" ["i"] to (%M) {
    ^bb0(%i: i64):
      %sum = ein.reduce ["k"] from (%c0) to (%K) ...
      ...
    }
    ```

    becomes

    ```mlir
    ein.stage "Y_parts" ["k.part", "i"] to (%c8, %M) {
    ^bb0(%k.part: i64, %i: i64):
      %from = arith.muli %k.part, %length : i64
      %end = arith.addi %from, %length : i64
      %to = arith.minsi %end, %K : i64
      %sum = ein.reduce ["k"] from (%from) to (%to) ...
      ein.store %sum, %Y_parts[%k.part, %i] : !f32_2d
    }
    ein.stage "Y" ["i"] to (%M) {
    ^bb0(%i: i64):
      %sum = ein.reduce ["k.part"] from (%c0) to (%c8)
          ... ein.load %Y_parts[%k.part, %i] ...
      ...
    }
    ```
  }];
}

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
