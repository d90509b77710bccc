// RUN: heddle-opt %s --split-input-file --ein-split-reductions --ein-split-reductions --verify-diagnostics | FileCheck %s

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// The second run of the pass changes nothing.
// CHECK-LABEL: ein.kernel "rows"
// CHECK: %Y_parts = ein.tensor temporary "Y_parts"[%c8_i64, %M]
// CHECK: %[[TILES:.*]] = ein.floordiv %{{.*}}, %c256_i64
// CHECK-NEXT: %[[LENGTH:.*]] = arith.muli %[[TILES]], %c32_i64
// CHECK-NEXT: ein.stage "Y_parts" ["k.part", "i"] to (%c8_i64, %M)
// CHECK: %[[FROM:.*]] = arith.muli %k.part, %[[LENGTH]]
// CHECK-NEXT: %[[END:.*]] = arith.addi %[[FROM]], %[[LENGTH]]
// CHECK-NEXT: %[[TO:.*]] = arith.minsi %[[END]], %K
// CHECK-NEXT: %[[PART:.*]] = ein.reduce ["k"] from (%[[FROM]]) to (%[[TO]])
// CHECK: ein.store %[[PART]], %Y_parts[%k.part, %i]
// CHECK: ein.stage "Y" ["i"]
// CHECK: %[[SUM:.*]] = ein.reduce ["k.part"] from (%c0_i64) to (%c8_i64)
// CHECK: ein.load %Y_parts[%k.part, %i]
// CHECK: math.exp %[[SUM]]
ein.kernel "rows" for "sm_90a" request #ein.schedule<tile = ["k" = 32], split = ["k" = 8]> {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %X = ein.tensor "X"[%M, %K] : !f32_2d
  %Y = ein.tensor "Y"[%M] : !f32_1d
  ein.stage "Y" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %2 = ein.load %X[%i, %k] : !f32_2d
      ein.yield %2 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %2 = arith.addf %arg0, %arg1 : f32
      ein.yield %2 : f32
    } -> f32
    %1 = math.exp %0 : f32
    ein.store %1, %Y[%i] : !f32_1d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// expected-error @below {{cannot split 'k': 100000 parts are asked for, and the limit is 65536}}
ein.kernel "many" for "sm_90a" request #ein.schedule<split = ["k" = 100000]> {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %X = ein.tensor "X"[%M, %K] : !f32_2d
  %Y = ein.tensor "Y"[%M] : !f32_1d
  ein.stage "Y" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %2 = ein.load %X[%i, %k] : !f32_2d
      ein.yield %2 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %2 = arith.addf %arg0, %arg1 : f32
      ein.yield %2 : f32
    } -> f32
    %1 = math.exp %0 : f32
    ein.store %1, %Y[%i] : !f32_1d
  }
}

// -----

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// expected-error @below {{cannot split 'k': its reduction is inside a branch or another range}}
ein.kernel "nested" for "sm_90a" request #ein.schedule<split = ["k" = 2]> {
  %cst = arith.constant 0xFF800000 : f32
  %cst_0 = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %X = ein.tensor "X"[%M, %K] : !f32_2d
  %y = ein.tensor "y"[] : !f32_0d
  ein.stage "y" [] to () {
    %0 = ein.reduce ["i"] from (%c0_i64) to (%M) init (%cst : f32) term {
    ^bb0(%i: i64):
      %1 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst_0 : f32) term {
      ^bb0(%k: i64):
        %2 = ein.load %X[%i, %k] : !f32_2d
        ein.yield %2 : f32
      } merge {
      ^bb0(%arg0: f32, %arg1: f32):
        %2 = arith.addf %arg0, %arg1 : f32
        ein.yield %2 : f32
      } -> f32
      ein.yield %1 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.maximumf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %y[] : !f32_0d
  }
}

// -----

// expected-error @below {{cannot split 'i': no reduction runs over it}}
ein.kernel "none" for "sm_90a" request #ein.schedule<split = ["i" = 2]> {
  %N = ein.size "N"
}
