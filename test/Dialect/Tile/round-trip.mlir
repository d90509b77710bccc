// RUN: heddle-opt %s | heddle-opt | FileCheck %s

// CHECK-DAG: #[[RUNS:.*]] = #tile.layout<[192], register = {{\[}}[1]], lane = {{\[}}[2], [4], [8], [16], [32]], warp = {{\[}}[0]]>
// CHECK-DAG: #[[TRADED:.*]] = #tile.layout<[192], register = {{\[}}[2]], lane = {{\[}}[1], [4], [8], [16], [32]], warp = {{\[}}[0]]>
// CHECK-DAG: #shared = #tile.layout<[2, 4], offset = {{\[}}[0, 1], [0, 2], [1, 2]], pad = [1, 4]>
#runs = #tile.layout<[192], register = [[1]], lane = [[2], [4], [8], [16], [32]], warp = [[0]]>
#traded = #tile.layout<[192], register = [[2]], lane = [[1], [4], [8], [16], [32]], warp = [[0]]>
#padded = #tile.layout<[2, 4], offset = [[0, 1], [0, 2], [1, 2]], pad = [1, 4]>
!matrix = !ein.tensor<f32, rank = 2, unit = 1, align = 16>
!scalar = !ein.tensor<f32, rank = 0, align = 4>
!square = tensor<16x16xf32>

// CHECK-LABEL: ein.kernel "memory"
ein.kernel "memory" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N, %N] : !matrix
  %s = ein.tensor "s"[] : !scalar
  // CHECK: tile.launch "X" blocks %N warps 2 schedule #ein.schedule<vector = 2> attributes {example = #shared, sharedBytes = 64 : i64, threads = 64 : i64} {
  tile.launch "X" blocks %N warps 2 schedule #ein.schedule<vector = 2> attributes {example = #padded, sharedBytes = 64, threads = 64} {
  // CHECK-NEXT: ^bb0(%[[I:.*]]: i32):
  ^bb0(%i: i32):
    // CHECK-NEXT: %[[ROW:.*]] = tile.load %X[%N, %[[I]] : i64, i32] axes [-1, 0] masked [false, true] width 2 : !f32_2d -> tensor<192xf32, #[[RUNS]]>
    %row = tile.load %X[%N, %i : i64, i32] axes [-1, 0] masked [false, true] width 2 : !matrix -> tensor<192xf32, #runs>
    // CHECK-NEXT: %[[MOVED:.*]] = tile.shuffle %[[ROW]] : tensor<192xf32, #[[RUNS]]> -> tensor<192xf32, #[[TRADED]]>
    %moved = tile.shuffle %row : tensor<192xf32, #runs> -> tensor<192xf32, #traded>
    // CHECK-NEXT: tile.store %[[MOVED]], %X[%[[I]], %N : i32, i64] axes [0, -1] masked [true, false] : tensor<192xf32, #[[TRADED]]> -> !f32_2d
    tile.store %moved, %X[%i, %N : i32, i64] axes [0, -1] masked [true, false] : tensor<192xf32, #traded> -> !matrix
    // CHECK-NEXT: tile.load %s[] axes [] masked [] : !f32_0d -> tensor<8xf32>
    %everywhere = tile.load %s[] axes [] masked [] : !scalar -> tensor<8xf32>
  }
}

// CHECK-LABEL: ein.kernel "arithmetic"
ein.kernel "arithmetic" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "C" blocks %N warps 4 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    // CHECK: %[[A:.*]] = tile.poison : tensor<16x16xf32>
    %a = tile.poison : !square
    // CHECK-NEXT: %[[B:.*]] = tile.share %[[A]] as "B" pad by 4 transposed = true rows 0 : tensor<16x16xf32> -> tensor<16x16xf32>
    %b = tile.share %a as "B" pad by 4 transposed = true rows 0 : !square -> !square
    // CHECK-NEXT: tile.map(%[[A]]) : (tensor<16x16xf32>) -> tensor<16x16xi32> {
    // CHECK-NEXT: ^bb0(%{{.*}}: i32, %[[J:.*]]: i32, %{{.*}}: f32):
    // CHECK-NEXT:   tile.yield %[[J]] : i32
    %columns = tile.map(%a) : (!square) -> tensor<16x16xi32> {
    ^bb0(%i: i32, %j: i32, %x: f32):
      tile.yield %j : i32
    }
    // CHECK: tile.dot (%[[A]], %[[B]]) (%[[B]]) %[[A]] : (tensor<16x16xf32>, tensor<16x16xf32>) (tensor<16x16xf32>) tensor<16x16xf32> {
    %any = tile.dot (%a, %b) (%b) %a : (!square, !square) (!square) !square {
    ^bb0(%w: f32, %x: f32, %y: f32, %state: f32):
      tile.yield %x : f32
    }
    // CHECK: %[[SUM:.*]] = tile.dot product of tf32 (%[[A]]) (%[[B]]) %[[A]]
    // CHECK:   math.fma
    %sum = tile.dot product of tf32 (%a) (%b) %a : (!square) (!square) !square {
    ^bb0(%x: f32, %y: f32, %state: f32):
      %next = math.fma %x, %y, %state : f32
      tile.yield %next : f32
    }
    // CHECK: tile.mma wmma of tf32 %[[A]], %[[B]], %[[SUM]] rows [1, 0] : tensor<16x16xf32>, tensor<16x16xf32>, tensor<16x16xf32>
    // CHECK-NEXT: tile.mma sync of tf32 %[[A]], %[[B]], %[[SUM]] : tensor
    // CHECK-NEXT: tile.mma wgmma of tf32 %[[A]], %[[B]], %[[SUM]] : tensor
    %0 = tile.mma wmma of tf32 %a, %b, %sum rows [1, 0] : !square, !square, !square
    %1 = tile.mma sync of tf32 %a, %b, %sum : !square, !square, !square
    %2 = tile.mma wgmma of tf32 %a, %b, %sum : !square, !square, !square
  }
}

// CHECK-LABEL: ein.kernel "indirect"
ein.kernel "indirect" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N, %N] : !matrix
  tile.launch "X" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // CHECK: %[[AT:.*]] = tile.poison : tensor<16x1xi64>
    // CHECK-NEXT: %[[MASK:.*]] = tile.poison : tensor<16x1xi1>
    %at = tile.poison : tensor<16x1xi64>
    %mask = tile.poison : tensor<16x1xi1>
    // CHECK-NEXT: %[[ROWS:.*]] = tile.gather %X[%[[AT]], %N : tensor<16x1xi64>, i64] axes [-1, 1] if %[[MASK]] : tensor<16x1xi1> width 4 caching constant : !f32_2d -> tensor<16x16xf32>
    %rows = tile.gather %X[%at, %N : tensor<16x1xi64>, i64] axes [-1, 1] if %mask : tensor<16x1xi1> width 4 caching constant : !matrix -> !square
    // CHECK-NEXT: tile.scatter %[[ROWS]], %X[%[[AT]], %N : tensor<16x1xi64>, i64] axes [-1, 1] width 4 : tensor<16x16xf32> -> !f32_2d
    tile.scatter %rows, %X[%at, %N : tensor<16x1xi64>, i64] axes [-1, 1] width 4 : !square -> !matrix
    // CHECK-NEXT: tile.scatter accumulate %[[ROWS]], {{.*}} if %[[MASK]] : tensor<16x1xi1> : tensor
    tile.scatter accumulate %rows, %X[%at, %N : tensor<16x1xi64>, i64] axes [-1, 1] if %mask : tensor<16x1xi1> : !square -> !matrix
    // CHECK-NEXT: tile.load {{.*}} masked [true, true] caching stream shift [0, -1] : !f32_2d
    %left = tile.load %X[%i, %i : i32, i32] axes [0, 1] masked [true, true] caching stream shift [0, -1] : !matrix -> !square
    // CHECK-NEXT: tile.store {{.*}} masked [true, true] caching stream : tensor
    tile.store %left, %X[%i, %i : i32, i32] axes [0, 1] masked [true, true] caching stream : !square -> !matrix
  }
}

// CHECK-LABEL: ein.kernel "merging"
!column = tensor<16x1xf32>
ein.kernel "merging" for "sm_90a" {
  %N = ein.size "N"
  // CHECK: #ein.schedule<cluster = 2, stream = true>
  tile.launch "Y" blocks %N warps 1 schedule #ein.schedule<cluster = 2, stream = true> {
  ^bb0(%block: i32):
    // CHECK: %[[X:.*]] = tile.poison : tensor<16x16xf32>
    // CHECK-NEXT: %[[C:.*]] = tile.poison : tensor<16x1xf32>
    %x = tile.poison : !square
    %c = tile.poison : !column
    // CHECK-NEXT: tile.map(%[[C]]) : (tensor<16x1xf32>) -> tensor<16x16xf32> {
    %wide = tile.map(%c) : (!column) -> !square {
    ^bb0(%i: i32, %j: i32, %e: f32):
      tile.yield %e : f32
    }
    // CHECK: :2 = tile.reduce (%[[X]], %[[X]]) init (%[[C]], %[[C]] : tensor<16x1xf32>, tensor<16x1xf32>) : ({{.*}}) -> (tensor<16x1xf32>, tensor<16x1xf32>) {
    // CHECK: tile.yield %{{.*}}, %{{.*}} : f32, f32
    %pair:2 = tile.reduce (%x, %x) init (%c, %c : !column, !column) : (!square, !square) -> (!column, !column) {
    ^bb0(%a: f32, %b: f32, %p: f32, %q: f32):
      tile.yield %a, %q : f32, f32
    }
    // CHECK: %[[ONE:.*]] = tile.reduce cluster (%[[X]]) : (tensor<16x16xf32>) -> tensor<1x1xf32> {
    %one = tile.reduce cluster (%x) : (!square) -> tensor<1x1xf32> {
    ^bb0(%a: f32, %b: f32):
      tile.yield %a : f32
    }
    // CHECK: tile.extract %[[ONE]] : tensor<1x1xf32>
    %scalar = tile.extract %one : tensor<1x1xf32>
    // CHECK-NEXT: %[[T:.*]] = tile.share %[[C]] as "" dense rows 0 cluster 1 : tensor<16x1xf32> -> tensor<16x2xf32>
    %t = tile.share %c as "" dense rows 0 cluster 1 : !column -> tensor<16x2xf32>
    // CHECK-NEXT: tile.scan reverse (%[[X]]) along 1 init (%[[C]] : tensor<16x1xf32>) totals (%[[T]] : tensor<16x2xf32>) : (tensor<16x16xf32>) -> tensor<16x16xf32> {
    %scan = tile.scan reverse (%x) along 1 init (%c : !column) totals (%t : tensor<16x2xf32>) : (!square) -> !square {
    ^bb0(%a: f32, %b: f32):
      tile.yield %a : f32
    }
  }
}
