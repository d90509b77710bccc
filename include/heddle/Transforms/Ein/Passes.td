//===- Passes.td - Passes on the ein dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_EIN_PASSES_TD
#define HEDDLE_TRANSFORMS_EIN_PASSES_TD

include "mlir/Pass/PassBase.td"

def ApproximatePass : Pass<"ein-approximate"> {
  let summary = "Allow fast functions where the result is rounded to 16 bits";
  let description = [{
    Marks `exp`, `exp2`, `sqrt`, `rsqrt` and `/` on `f32` if every use leads to
    such a rounding by sums, products and quotients, which do not magnify a
    relative error. It runs before `let`s are copied, so all copies agree.

    ```mlir
    %e = math.exp %x : f32
    %y = arith.truncf %e : f32 to bf16
    ```

    becomes

    ```mlir
    %e = math.exp %x fastmath<afn> : f32
    %y = arith.truncf %e : f32 to bf16
    ```
  }];
}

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

def SimplifyWindowsPass : Pass<"ein-simplify-windows"> {
  let summary = "Give sliding windows fixed ranges, and unroll small ones";
  let description = [{
    A range whose ends move together starts at 0 instead, so that a whole tile
    shares its steps. A stencil of at most 64 taps becomes plain arithmetic, in
    which neighbouring elements share their reads.

    ```mlir
    %end = arith.addi %i, %W : i64
    ein.reduce ["j"] from (%i) to (%end) ... ein.load %X[%j]
    ```

    becomes

    ```mlir
    ein.reduce ["j"] from (%c0) to (%W) ...
      %moved = arith.addi %j, %i : i64
      ein.load %X[%moved]
    ```
  }];
}

def FindScansPass : Pass<"ein-find-scans"> {
  let summary = "Compute reductions over growing ranges in linear time";
  let description = [{
    Applies where one bound is an enclosing index `i` plus an offset, and nothing
    else uses `i`. The reduction gets a stage that sweeps `i`, and the range
    `0..i + 1` or `i..n`. With few rows, it is cut into segments: one stage
    reduces each, the totals are scanned, and each segment starts from those.

    ```mlir
    ein.stage "Y" ["i"] to (%N) {
      %sum = ein.reduce ["k"] from (%c0) to (%i) ... ein.load %X[%k]
    ```

    becomes

    ```mlir
    ein.stage "Y_k" ["i"] to (%N) swept [0] {
      %sum = ein.reduce scan ["k"] from (%c0) to (%next) ...
        scf.if %isPastFirst ... ein.load %X[%previous]
    ```
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def MergeStagesPass : Pass<"ein-merge-stages"> {
  let summary = "Keep values on chip, by running two stages as one";
  let description = [{
    A stage moves into a later one that reads it at its own position, or that
    reads the same input. If it has fewer indices, and reduces over the rest,
    those are swept: a block then does a whole row, provided that there are
    enough rows. Temporaries that nothing else reads are never written.

    ```mlir
    ein.stage "top" ["i"] to (%M) {
      %max = ein.reduce ["j"] from (%c0) to (%N) ...
      ein.store %max, %top[%i]
    }
    ein.stage "Y" ["i", "j"] to (%M, %N) {
      %t = ein.load %top[%i]
    ```

    becomes

    ```mlir
    ein.stage "Y" ["i", "j"] to (%M, %N) swept [1] {
      %t = ein.reduce ["j"] from (%c0) to (%N) ...
    ```
  }];
}

def MergeReductionsPass : Pass<"ein-merge-reductions"> {
  let summary = "Read a range once for several reductions";
  let description = [{
    Independent reductions over one range become one, with all their states. A
    sum with the factor `exp(x - max(x))` joins its maximum, unless the row stays
    on chip anyway: it is kept relative to a running maximum, and rescaled when
    two states merge.

    ```mlir
    %top = ein.reduce ["j"] ... ein.yield %x
    %sum = ein.reduce ["k"] ... exp(%x - %top)
    ```

    becomes

    ```mlir
    %top, %sum = ein.reduce ["j"] ... term {
      %pivot = ein.pivot %x : f32
      ein.yield %pivot, exp(%x - %pivot)
    } merge {
    ^bb0(%m1: f32, %s1: f32, %m2: f32, %s2: f32):
      %m = arith.maximumf %m1, %m2 : f32
      ein.yield %m, %s1 * exp(%m1 - %m) + %s2 * exp(%m2 - %m)
    }
    ```
  }];
  let dependentDialects = ["::mlir::math::MathDialect"];
}

def PackOperandsPass : Pass<"ein-pack-operands"> {
  let summary = "Put operands in a form that hardware can copy and multiply";
  let description = [{
    A factor of `f8` is widened to 16 bits, which is exact, for the tensor cores.
    Unless the schedule says how it moves, a large operand then gets a stage of
    its own, which writes aligned rows to the workspace, if its rows are
    unaligned, or if it is much reused and must be computed or turned. The copy
    has no more elements than a tensor that it is made from.

    ```mlir
    %a = ein.load %A[%i, %k] : !ein.tensor<bf16, rank = 2, unit = 1, align = 2>
    ```

    becomes

    ```mlir
    ein.stage "A.packed" ["dim.0", "dim.1"] to (%M, %K) { ... }
    %a = ein.load %A.packed[%i, %k] : !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
    ```
  }];
}

def SpreadScattersPass : Pass<"ein-spread-scatters"> {
  let summary = "Give a crowded scatter several copies of its sums";
  let description = [{
    Atomic additions to one line of the cache take turns. Where many points add
    to a small tensor, as in a histogram, runs of them add to different copies in
    the workspace, and a last stage adds those up.

    ```mlir
    ein.store accumulate %one, %counts[%bin]
    ```

    becomes

    ```mlir
    %run = ein.floordiv %i, %c2048 : i64
    %copy = ein.mod %run, %c256 : i64
    ein.store accumulate %one, %copies[%copy, %bin]
    ```
  }];
}

def SpeculateReadsPass : Pass<"ein-speculate-reads"> {
  let summary = "Free reads from branches and checks, so that tiles can do them";
  let description = [{
    In a scheduled stage with no contraction, a read that is checked, padded or
    in a branch becomes one that gives 0 outside its tensor. What is left of its
    condition is a `select`, or a fault that stands apart.

    ```mlir
    %x = scf.if %c -> (f32) {
      %0 = ein.load checked %X[%p]
      scf.yield %0
    } else {
      scf.yield %y
    }
    ```

    becomes

    ```mlir
    scf.if %cAndOutside {
      ein.fault %X
    }
    %0 = ein.load %X[%p] pad %zero
    %x = arith.select %c, %0, %y : f32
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
    in no branch, and is skipped when an ignored range is empty. A long reduction
    also moves if it is inside another, or runs across memory while an earlier
    one runs along it.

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
    branches of `where`, unless it may fault or reads its range from memory. So
    does any other long reduction.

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
  let summary = "Share a reduction among blocks";
  let description = [{
    Obeys `split`, and splits by itself where a stage has too few points to fill
    the device.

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
