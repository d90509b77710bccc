// RUN: heddle-opt %s --split-input-file --ein-hoist-reductions | FileCheck %s

!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// CHECK-LABEL: ein.kernel "normalise"
// CHECK: %Y_k = ein.tensor temporary "Y_k"[%M]
// CHECK-NEXT: ein.stage "Y_k" ["i"] to (%M)
// CHECK: %[[SUM:.*]] = ein.reduce ["k"]
// CHECK: ein.load %X[%i, %k] :
// CHECK: ein.store %[[SUM]], %Y_k[%i]
// CHECK: ein.stage "Y"
// CHECK-NOT: ein.reduce
// CHECK: ein.load %Y_k[%i]
ein.kernel "normalise" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %N = ein.size "N"
  %X = ein.tensor "X"[%M, %N] : !f32_2d
  %Y = ein.tensor "Y"[%M, %N] : !f32_2d
  ein.stage "Y" ["i", "j"] to (%M, %N) {
  ^bb0(%i: i64, %j: i64):
    %0 = ein.load %X[%i, %j] : !f32_2d
    %1 = ein.reduce ["k"] from (%c0_i64) to (%N) init (%cst : f32) term {
    ^bb0(%k: i64):
      %3 = ein.load %X[%i, %k] : !f32_2d
      ein.yield %3 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %3 = arith.addf %arg0, %arg1 : f32
      ein.yield %3 : f32
    } -> f32
    %2 = arith.divf %0, %1 : f32
    ein.store %2, %Y[%i, %j] : !f32_2d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!i64_1d = !ein.tensor<i64, rank = 1, unit = 0, align = 16>

// With no `i`, the program reads nothing, and must not fault.
// CHECK-LABEL: ein.kernel "gather"
// CHECK: ein.stage "Y_k" []
// CHECK-NEXT: %[[RUNS:.*]] = arith.cmpi sgt, %N, %c0_i64
// CHECK-NEXT: scf.if %[[RUNS]]
// CHECK-NEXT: ein.reduce
ein.kernel "gather" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %N = ein.size "N"
  %X = ein.tensor "X"[%M] : !f32_1d
  %J = ein.tensor "J"[%K] : !i64_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %J[%k] : !i64_1d
      %2 = ein.load checked %X[%1] : !f32_1d
      ein.yield %2 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.addf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %Y[%i] : !f32_1d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!i64_1d = !ein.tensor<i64, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "branch"
// CHECK-NOT: temporary
// CHECK: scf.if
// CHECK-NEXT: ein.reduce
ein.kernel "branch" for "sm_90a" {
  %c9_i64 = arith.constant 9 : i64
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %N = ein.size "N"
  %X = ein.tensor "X"[%M] : !f32_1d
  %J = ein.tensor "J"[%K] : !i64_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = arith.cmpi sgt, %i, %c9_i64 : i64
    %1 = scf.if %0 -> (f32) {
      %2 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
      ^bb0(%k: i64):
        %3 = ein.load %J[%k] : !i64_1d
        %4 = ein.load checked %X[%3] : !f32_1d
        ein.yield %4 : f32
      } merge {
      ^bb0(%arg0: f32, %arg1: f32):
        %3 = arith.addf %arg0, %arg1 : f32
        ein.yield %3 : f32
      } -> f32
      scf.yield %2 : f32
    } else {
      scf.yield %cst : f32
    }
    ein.store %1, %Y[%i] : !f32_1d
  }
}
