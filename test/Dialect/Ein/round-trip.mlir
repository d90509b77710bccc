// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

// CHECK-DAG: !f32_1d = !ein.tensor<f32, rank = 1, align = 4>
// CHECK-DAG: !f32_2d = !ein.tensor<f32, rank = 2, unit = 1, align = 16>
!row = !ein.tensor<f32, rank = 1, align = 4>
!matrix = !ein.tensor<f32, rank = 2, unit = 1, align = 16>

// CHECK: ein.kernel "k" for "sm_90a" narrow request #ein.schedule<tile = ["i" = 128, "k" = 32], shared = ["A" pad by 8, "" none], prefetch = 3, reorder = false, mma = sync>
ein.kernel "k" for "sm_90a" narrow request #ein.schedule<
    tile = ["i" = 128, "k" = 32], shared = ["A" pad by 8, "" none],
    prefetch = 3, reorder = false, mma = sync> {
  %c0 = arith.constant 0 : i64
  // CHECK: %M = ein.size "M" {multiple = 8 : i64}
  %0 = ein.size "M" {multiple = 8}
  // CHECK: %s = ein.scalar "s" : f32
  %s = ein.scalar "s" : f32
  // CHECK: %A = ein.tensor "A"[%M, %M] : !f32_2d
  %A = ein.tensor "A"[%0, %0] : !matrix
  // CHECK: %T = ein.tensor temporary "T"[%M] {placement = #ein<placement store>} : !f32_1d
  %T = ein.tensor temporary "T"[%0] {placement = #ein<placement store>} : !row
  // CHECK: ein.stride %A[0] : !f32_2d
  %stride = ein.stride %A[0] : !matrix
  // CHECK: ein.processors
  %processors = ein.processors
  // CHECK: ein.stage "T" ["i"] to (%M) {
  // CHECK-NEXT: ^bb0(%i: i64):
  ein.stage "T" ["i"] to (%0) {
  ^bb0(%x: i64):
    // CHECK-NEXT: ein.reduce ["k"] from (%c0_i64) to (%i) init (%s : f32) term {
    %sum = ein.reduce ["k"] from (%c0) to (%x) init (%s : f32) term {
    ^bb0(%k: i64):
      // CHECK: ein.load %A[%i, %k] pad %s : !f32_2d
      %t = ein.load %A[%x, %k] pad %s : !matrix
      ein.yield %t : f32
    } merge {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      ein.yield %c : f32
    } -> f32
    // CHECK: ein.saturate unsigned %{{.*}} : f32 to i64
    %j = ein.saturate unsigned %sum : f32 to i64
    // CHECK: ein.store accumulate checked %s, %T[%{{.*}}] : !f32_1d
    ein.store accumulate checked %s, %T[%j] : !row
    // CHECK: ein.fault %A : !f32_2d
    ein.fault %A : !matrix
  }
}

// CHECK: ein.kernel "rows" for "sm_90a" attributes {approximated, narrow_offsets}
ein.kernel "rows" for "sm_90a" attributes {approximated, narrow_offsets} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f32
  // CHECK: ein.size "N" {least = 65 : i64, most = 96 : i64}
  %N = ein.size "N" {least = 65, most = 96}
  // CHECK: ein.tensor "X"[%N] {replaceable}
  %X = ein.tensor "X"[%N] {replaceable} : !row
  // CHECK: {placement = #ein<placement hoisted>}
  %T = ein.tensor temporary "T"[%N] {placement = #ein<placement hoisted>} : !row
  // CHECK: ein.stage "T" ["i"] to (%N) swept [0] {
  ein.stage "T" ["i"] to (%N) swept [0] {
  ^bb0(%i: i64):
    %next = arith.addi %i, %c1 : i64
    // CHECK: ein.reduce scan ["k"] from
    %top = ein.reduce scan ["k"] from (%c0) to (%next) init (%zero : f32) term {
    ^bb0(%k: i64):
      // CHECK: %[[X:.*]] = ein.load %X[%k]
      // CHECK-NEXT: ein.pivot %[[X]] : f32
      %x = ein.load %X[%k] : !row
      %pivot = ein.pivot %x : f32
      ein.yield %pivot : f32
    } merge {
    ^bb0(%a: f32, %b: f32):
      %c = arith.maximumf %a, %b : f32
      ein.yield %c : f32
    } -> f32
    ein.store %top, %T[%i] : !row
  }
}
