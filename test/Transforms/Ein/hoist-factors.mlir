// RUN: heddle-opt %s --split-input-file --ein-hoist-factors | FileCheck %s

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// `S[0]` is known to exist only if the sum has terms.
// CHECK-LABEL: ein.kernel "chain"
// CHECK: %[[SUM:.*]] = ein.reduce
// CHECK: %[[A:.*]] = ein.load %A
// CHECK-NEXT: %[[B:.*]] = ein.load %B
// CHECK-NEXT: %[[TERM:.*]] = arith.mulf %[[A]], %[[B]]
// CHECK-NEXT: ein.yield %[[TERM]]
// CHECK: %[[S:.*]] = ein.load %S[%c0_i64] pad
// CHECK-NEXT: %[[ANY:.*]] = arith.cmpi sgt, %K, %c0_i64
// CHECK-NEXT: %[[FACTOR:.*]] = arith.select %[[ANY]], %alpha, %[[ONE:.*]] :
// CHECK-NEXT: %[[SCALED:.*]] = arith.mulf %[[SUM]], %[[FACTOR]]
// CHECK-NEXT: %[[DIVISOR:.*]] = arith.select %[[ANY]], %[[S]], %[[ONE]]
// CHECK-NEXT: arith.divf %[[SCALED]], %[[DIVISOR]]
ein.kernel "chain" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %K = ein.size "K"
  %N = ein.size "N"
  %A = ein.tensor "A"[%K] : !f32_1d
  %B = ein.tensor "B"[%K] : !f32_1d
  %S = ein.tensor "S"[%N] : !f32_1d
  %alpha = ein.scalar "alpha" : f32
  %y = ein.tensor "y"[] : !f32_0d
  ein.stage "y" [] to () {
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %A[%k] : !f32_1d
      %2 = arith.mulf %alpha, %1 : f32
      %3 = ein.load %B[%k] : !f32_1d
      %4 = arith.mulf %2, %3 : f32
      %5 = ein.load %S[%c0_i64] : !f32_1d
      %6 = arith.divf %4, %5 : f32
      ein.yield %6 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.addf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %y[] : !f32_0d
  }
}

// -----

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "cast"
// CHECK: %[[SUM:.*]] = ein.reduce
// CHECK: arith.mulf %alpha
// CHECK-NEXT: arith.truncf
// CHECK: ein.store %[[SUM]]
ein.kernel "cast" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %K = ein.size "K"
  %A = ein.tensor "A"[%K] : !f32_1d
  %alpha = ein.scalar "alpha" : f32
  %y = ein.tensor "y"[] : !f32_0d
  ein.stage "y" [] to () {
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %A[%k] : !f32_1d
      %2 = arith.mulf %alpha, %1 : f32
      %3 = arith.truncf %2 : f32 to bf16
      %4 = arith.extf %3 : bf16 to f32
      ein.yield %4 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.addf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %y[] : !f32_0d
  }
}

// -----

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "maximum"
// CHECK: %[[MAX:.*]] = ein.reduce
// CHECK: ein.store %[[MAX]]
ein.kernel "maximum" for "sm_90a" {
  %cst = arith.constant 0xFF800000 : f32
  %c0_i64 = arith.constant 0 : i64
  %K = ein.size "K"
  %A = ein.tensor "A"[%K] : !f32_1d
  %alpha = ein.scalar "alpha" : f32
  %y = ein.tensor "y"[] : !f32_0d
  ein.stage "y" [] to () {
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %A[%k] : !f32_1d
      %2 = arith.mulf %alpha, %1 : f32
      ein.yield %2 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.maximumf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %y[] : !f32_0d
  }
}
