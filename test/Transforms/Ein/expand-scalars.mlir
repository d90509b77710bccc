// RUN: heddle-opt %s --ein-expand-scalars | FileCheck %s

!f32_1d = !ein.tensor<f32, rank = 1, align = 4>

ein.kernel "k" for "sm_80" {
  %c0 = arith.constant 0 : i64
  %c8 = arith.constant 8 : i64
  %zero = arith.constant 0.0 : f32
  %N = ein.size "N"
  %s = ein.scalar "s" : f32
  %X = ein.tensor "X"[%N] : !f32_1d
  %Y = ein.tensor "Y"[%N] : !f32_1d
  // The host's division stays.
  // CHECK: ein.floordiv %N
  %M = ein.floordiv %N, %c8 : i64

  // CHECK-LABEL: ein.stage "dot"
  // CHECK: scf.for %{{.*}} = %c0_i64 to %c8_i64 {{.*}} iter_args(%[[OUTER:.*]] = %cst)
  // CHECK-NEXT: scf.for %[[K:.*]] = %c0_i64 to %N {{.*}} iter_args(%[[SUM:.*]] = %[[OUTER]])
  // CHECK-NEXT: %[[X:.*]] = ein.load %X[%[[K]]]
  // CHECK-NEXT: %[[NEXT:.*]] = math.fma %[[X]], %s, %[[SUM]]
  // CHECK-NEXT: scf.yield %[[NEXT]]
  ein.stage "dot" ["i"] to (%M) {
  ^bb0(%i: i64):
    %sum = ein.reduce ["r", "k"] from (%c0, %c0) to (%c8, %N) init (%zero : f32) term {
    ^bb0(%r: i64, %k: i64):
      %x = ein.load %X[%k] : !f32_1d
      %t = arith.mulf %x, %s : f32
      ein.yield %t : f32
    } merge {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      ein.yield %c : f32
    } -> f32
    ein.store %sum, %Y[%i] : !f32_1d
  }

  // CHECK-LABEL: ein.stage "guards"
  ein.stage "guards" ["i"] to (%M) {
  ^bb0(%i: i64):
    // CHECK: %[[J:.*]] = arith.shrsi %i, %c3_i64
    %j = ein.floordiv %i, %c8 : i64
    // CHECK-NEXT: %[[INSIDE:.*]] = arith.cmpi ult, %[[J]], %N
    // CHECK-NEXT: scf.if %[[INSIDE]]
    // CHECK-NEXT: ein.load %X[%[[J]]] :
    // CHECK: else
    // CHECK-NEXT: scf.yield %s
    %padded = ein.load %X[%j] pad %s : !f32_1d
    // CHECK: ein.load %X[%i] :
    // CHECK: else
    // CHECK-NEXT: ein.fault %X
    %checked = ein.load checked %X[%i] : !f32_1d
    // CHECK: scf.if
    // CHECK-NEXT: ein.store accumulate %{{[0-9]+}}, %Y[%i]
    // CHECK-NEXT: else
    // CHECK-NEXT: ein.fault %Y
    ein.store accumulate checked %padded, %Y[%i] : !f32_1d
  }
}
