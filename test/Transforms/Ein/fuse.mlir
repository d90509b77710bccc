// RUN: heddle-opt %s --split-input-file --ein-fuse --verify-diagnostics | FileCheck %s

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// A reduction moves to its reader, once `U` has brought both reads there.
// CHECK-LABEL: ein.kernel "epilogue"
// CHECK-NOT: temporary
// CHECK: ein.stage "Y" ["k"]
// CHECK: %[[SUM:.*]] = ein.reduce ["k'"]
// CHECK-NOT: ein.reduce
// CHECK: math.exp %[[SUM]]
ein.kernel "epilogue" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %K = ein.size "K"
  %X = ein.tensor "X"[%M, %K] : !f32_2d
  %Y = ein.tensor "Y"[%M] : !f32_1d
  %T = ein.tensor temporary "T"[%M] : !f32_1d
  %U = ein.tensor temporary "U"[%M] : !f32_1d
  ein.stage "T" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.reduce ["k"] from (%c0_i64) to (%K) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %X[%i, %k] : !f32_2d
      ein.yield %1 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.addf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %T[%i] : !f32_1d
  }
  ein.stage "U" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.load %T[%i] : !f32_1d
    %1 = math.exp %0 : f32
    ein.store %1, %U[%i] : !f32_1d
  }
  ein.stage "Y" ["k"] to (%M) {
  ^bb0(%k: i64):
    %0 = ein.load %T[%k] : !f32_1d
    %1 = ein.load %U[%k] : !f32_1d
    %2 = arith.mulf %0, %1 : f32
    ein.store %2, %Y[%k] : !f32_1d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// Inlining the reduction under `j` would raise the cost.
// CHECK-LABEL: ein.kernel "repeated"
// CHECK-NOT: ein.stage "T"
// CHECK: ein.stage "U"
// CHECK: ein.reduce
// CHECK: ein.stage "Y"
// CHECK-NOT: ein.reduce
ein.kernel "repeated" for "sm_90a" {
  %cst = arith.constant 0xFF800000 : f32
  %c0_i64 = arith.constant 0 : i64
  %M = ein.size "M"
  %N = ein.size "N"
  %X = ein.tensor "X"[%M, %N] : !f32_2d
  %Y = ein.tensor "Y"[%M, %N] : !f32_2d
  %T = ein.tensor temporary "T"[%M] : !f32_1d
  %U = ein.tensor temporary "U"[%M] : !f32_1d
  ein.stage "T" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.reduce ["k"] from (%c0_i64) to (%N) init (%cst : f32) term {
    ^bb0(%k: i64):
      %1 = ein.load %X[%i, %k] : !f32_2d
      ein.yield %1 : f32
    } merge {
    ^bb0(%arg0: f32, %arg1: f32):
      %1 = arith.maximumf %arg0, %arg1 : f32
      ein.yield %1 : f32
    } -> f32
    ein.store %0, %T[%i] : !f32_1d
  }
  ein.stage "U" ["i"] to (%M) {
  ^bb0(%i: i64):
    %0 = ein.load %T[%i] : !f32_1d
    %1 = math.exp %0 : f32
    ein.store %1, %U[%i] : !f32_1d
  }
  ein.stage "Y" ["i", "j"] to (%M, %N) {
  ^bb0(%i: i64, %j: i64):
    %0 = ein.load %U[%i] : !f32_1d
    ein.store %0, %Y[%i, %j] : !f32_2d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!i64_1d = !ein.tensor<i64, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "kept"
// CHECK-NOT: "Dead"
// CHECK: ein.stage "Stored"
// CHECK: ein.stage "Padded"
// CHECK: ein.stage "Faulty"
// CHECK-NOT: "Dead"
ein.kernel "kept" for "sm_90a" request #ein.schedule<> {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !f32_1d
  %J = ein.tensor "J"[%N] : !i64_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  %Stored = ein.tensor temporary "Stored"[%N] {placement = #ein<placement store>} : !f32_1d
  %Padded = ein.tensor temporary "Padded"[%N] : !f32_1d
  %Faulty = ein.tensor temporary "Faulty"[%N] : !f32_1d
  %Dead = ein.tensor temporary "Dead"[%N] : !f32_1d
  ein.stage "Stored" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %X[%i] : !f32_1d
    ein.store %0, %Stored[%i] : !f32_1d
  }
  ein.stage "Padded" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %X[%i] : !f32_1d
    ein.store %0, %Padded[%i] : !f32_1d
  }
  ein.stage "Faulty" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %J[%i] : !i64_1d
    %1 = ein.load checked %X[%0] : !f32_1d
    ein.store %1, %Faulty[%i] : !f32_1d
  }
  ein.stage "Dead" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %X[%i] : !f32_1d
    ein.store %0, %Dead[%i] : !f32_1d
  }
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %Stored[%i] : !f32_1d
    %1 = ein.load %Padded[%i] pad %cst : !f32_1d
    %2 = arith.addf %0, %1 : f32
    %3 = ein.load %Faulty[%c0_i64] : !f32_1d
    %4 = arith.addf %2, %3 : f32
    ein.store %4, %Y[%i] : !f32_1d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// The directive would be left with no index to apply to.
// CHECK-LABEL: ein.kernel "named"
// CHECK: ein.stage "T" ["a"]
ein.kernel "named" for "sm_90a" request #ein.schedule<tile = ["a" = 64]> {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !f32_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  %T = ein.tensor temporary "T"[%N] : !f32_1d
  ein.stage "T" ["a"] to (%N) {
  ^bb0(%a: i64):
    %0 = ein.load %X[%a] : !f32_1d
    ein.store %0, %T[%a] : !f32_1d
  }
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %T[%i] : !f32_1d
    ein.store %0, %Y[%i] : !f32_1d
  }
}

// -----

!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>
!i64_1d = !ein.tensor<i64, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "forced"
// CHECK: ein.tensor temporary "T"[%c0_i64]
// CHECK-NOT: ein.stage "T"
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, %[[J:.*]], %N
// CHECK-NEXT: scf.if %[[INSIDE]]
// CHECK-NEXT: ein.load %X[%[[J]]]
// CHECK: else
// CHECK-NEXT: ein.fault %T
ein.kernel "forced" for "sm_90a" request #ein.schedule<> {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !f32_1d
  %J = ein.tensor "J"[%N] : !i64_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  %T = ein.tensor temporary "T"[%N] {placement = #ein<placement inline>} : !f32_1d
  ein.stage "T" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %X[%i] : !f32_1d
    %1 = math.exp %0 : f32
    ein.store %1, %T[%i] : !f32_1d
  }
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %J[%i] : !i64_1d
    %1 = ein.load checked %T[%0] : !f32_1d
    ein.store %1, %Y[%i] : !f32_1d
  }
}

// -----

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// CHECK-LABEL: ein.kernel "updated"
// CHECK: ein.stage "t"
ein.kernel "updated" for "sm_90a" {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !f32_1d
  %y = ein.tensor "y"[] : !f32_0d
  %t = ein.tensor temporary "t"[] : !f32_0d
  ein.stage "t" [] to () {
    %0 = ein.load %X[%c0_i64] : !f32_1d
    ein.store %0, %t[] : !f32_0d
  }
  ein.stage "y" [] to () {
    ein.store %cst, %y[] : !f32_0d
  }
  ein.stage "X" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %t[] : !f32_0d
    ein.store %0, %X[%i] : !f32_1d
  }
}

// -----

!f32_0d = !ein.tensor<f32, rank = 0, align = 16>
!f32_1d = !ein.tensor<f32, rank = 1, unit = 0, align = 16>

// expected-error @below {{cannot inline 't': it reads 'X', which is being updated where 't' is used; use 'store t'}}
ein.kernel "refused" for "sm_90a" request #ein.schedule<> {
  %cst = arith.constant 0.000000e+00 : f32
  %c0_i64 = arith.constant 0 : i64
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !f32_1d
  %y = ein.tensor "y"[] : !f32_0d
  %t = ein.tensor temporary "t"[] {placement = #ein<placement inline>} : !f32_0d
  ein.stage "t" [] to () {
    %0 = ein.load %X[%c0_i64] : !f32_1d
    ein.store %0, %t[] : !f32_0d
  }
  ein.stage "y" [] to () {
    ein.store %cst, %y[] : !f32_0d
  }
  ein.stage "X" ["i"] to (%N) {
  ^bb0(%i: i64):
    %0 = ein.load %t[] : !f32_0d
    ein.store %0, %X[%i] : !f32_1d
  }
}
