// RUN: heddle-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected register, lane, warp, offset or pad}}
#bad = #tile.layout<[2], thread = [[1]]>

// -----

// expected-error @below {{a shared layout must give every element exactly one offset}}
#bad = #tile.layout<[4], offset = [[1], [1]]>

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs a body that takes the block's number}}
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0:
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs a power of two of warps, at most 32}}
  tile.launch "k" blocks %N warps 3 schedule #ein.schedule<> {
  ^bb0(%i: i32):
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs a power of two of warps, at most 32}}
  tile.launch "k" blocks %N warps 64 schedule #ein.schedule<> {
  ^bb0(%i: i32):
  }
}

// -----

#lanes = #tile.layout<[32], lane = [[1], [2], [4], [8], [16]]>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 2 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs a register layout of the tile's shape over the launch's warps}}
    %0 = tile.poison : tensor<32xf32, #lanes>
  }
}

// -----

#lanes = #tile.layout<[32], lane = [[1], [2], [4], [8], [16]]>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs a register layout of the tile's shape over the launch's warps}}
    %0 = tile.poison : tensor<64xf32, #lanes>
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs a register layout of the tile's shape over the launch's warps}}
    %0 = tile.poison : tensor<2xf32, #tile.layout<[2], offset = [[1]]>>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs an origin, axis and mask for each dimension}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true, true] : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs a tile of the tensor's element type}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true] : !row -> tensor<32xf16>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs distinct axes of the tile, or -1}}
    %0 = tile.load %X[%i : i32] axes [1] masked [true] : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{has a width that the tensor's strides and alignment do not allow}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true] width 4 : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{has a width that the tensor's strides and alignment do not allow}}
    %0 = tile.load %X[%i : i32] axes [-1] masked [true] width 2 : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{has a width that the tensor's strides and alignment do not allow}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true] width 0 : !row -> tensor<32xf32>
  }
}

// -----

#opaque = #tile.layout<[32], lane = [[0], [0], [0], [0], [0]]>
!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{cannot address the elements of an opaque layout}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true] : !row -> tensor<32xf32, #opaque>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    %0 = tile.poison : tensor<32xf16>
    // expected-error @below {{needs a tile of the tensor's element type}}
    tile.store %0, %X[%i : i32] axes [0] masked [true] : tensor<32xf16> -> !row
  }
}

// -----

%x = tile.poison : tensor<16xf32>
// expected-error @below {{needs inputs of the result's shape and layout}}
%0 = tile.map(%x) : (tensor<16xf32>) -> tensor<32xf32> {
^bb0(%i: i32, %e: f32):
  tile.yield %e : f32
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{has a body whose arguments do not match the operands}}
%0 = tile.map(%x) : (tensor<32xf32>) -> tensor<32xf32> {
^bb0(%e: f32):
  tile.yield %e : f32
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{must yield one element of the result}}
%0 = tile.map(%x) : (tensor<32xf32>) -> tensor<32xf32> {
^bb0(%i: i32, %e: f32):
  tile.yield %i : i32
}

// -----

#opaque = #tile.layout<[32], lane = [[0], [0], [0], [0], [0]]>
%x = tile.poison : tensor<32xf32, #opaque>
// expected-error @below {{cannot know the coordinates in an opaque layout}}
%0 = tile.map(%x) : (tensor<32xf32, #opaque>) -> tensor<32xi32, #opaque> {
^bb0(%i: i32, %e: f32):
  tile.yield %i : i32
}

// -----

%a = tile.poison : tensor<16x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs an operand on each side}}
%0 = "tile.dot"(%a, %a, %c) <{operandSegmentSizes = array<i32: 2, 0, 1>}> ({
^bb0(%x: f32, %y: f32, %sum: f32):
  tile.yield %sum : f32
}) : (tensor<16x8xf32>, tensor<16x8xf32>, tensor<16x8xf32>) -> tensor<16x8xf32>

// -----

%a = tile.poison : tensor<16x8xf16>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{has a body whose arguments do not match the operands}}
%0 = tile.dot (%a) (%b) %c : (tensor<16x8xf16>) (tensor<8x8xf32>) tensor<16x8xf32> {
^bb0(%x: f32, %y: f32, %sum: f32):
  tile.yield %sum : f32
}

// -----

%a = tile.poison : tensor<16xf32>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs tiles of rank 2}}
%0 = tile.dot (%a) (%b) %c : (tensor<16xf32>) (tensor<8x8xf32>) tensor<16x8xf32> {
^bb0(%x: f32, %y: f32, %sum: f32):
  tile.yield %sum : f32
}

// -----

%a = tile.poison : tensor<16x4xf32>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs operands of M x K and K x N for a result of M x N}}
%0 = tile.dot (%a) (%b) %c : (tensor<16x4xf32>) (tensor<8x8xf32>) tensor<16x8xf32> {
^bb0(%x: f32, %y: f32, %sum: f32):
  tile.yield %sum : f32
}

// -----

#sum = #tile.layout<[16, 8], register = [[0, 1], [8, 0]], lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
%a = tile.poison : tensor<16x8xf32, #sum>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32, #sum>
// expected-error @below {{has an operand whose layout does not suit the accumulator's}}
%0 = tile.dot (%a) (%b) %c : (tensor<16x8xf32, #sum>) (tensor<8x8xf32>) tensor<16x8xf32, #sum> {
^bb0(%x: f32, %y: f32, %sum: f32):
  tile.yield %sum : f32
}

// -----

%a = tile.poison : tensor<16x8xf32>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs a matrix instruction}}
%0 = tile.mma none of tf32 %a, %b, %c : tensor<16x8xf32>, tensor<8x8xf32>, tensor<16x8xf32>

// -----

%a = tile.poison : tensor<16x8xf32>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs to know how the rows of its fragments ran}}
%0 = tile.mma wmma of tf32 %a, %b, %c : tensor<16x8xf32>, tensor<8x8xf32>, tensor<16x8xf32>

// -----

%a = tile.poison : tensor<16x8xf32>
%b = tile.poison : tensor<8x16xf32>
%c = tile.poison : tensor<16x8xf32>
// expected-error @below {{needs operands of M x K and K x N for a result of M x N}}
%0 = tile.mma sync of tf32 %a, %b, %c : tensor<16x8xf32>, tensor<8x16xf32>, tensor<16x8xf32>

// -----

#sum = #tile.layout<[16, 8], register = [[0, 1], [8, 0]], lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
%a = tile.poison : tensor<16x8xf32, #sum>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32, #sum>
// expected-error @below {{has an operand whose layout does not suit the accumulator's}}
%0 = tile.mma sync of tf32 %a, %b, %c : tensor<16x8xf32, #sum>, tensor<8x8xf32>, tensor<16x8xf32, #sum>

// -----

#sum = #tile.layout<[16, 8], register = [[0, 1], [8, 0]], lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
%a = tile.poison : tensor<16x8xf32, #sum>
%b = tile.poison : tensor<8x8xf32>
%c = tile.poison : tensor<16x8xf32, #sum>
// expected-error @below {{has an operand whose layout does not suit the accumulator's}}
%0 = tile.mma wmma of tf32 %a, %b, %c rows [1, 1] : tensor<16x8xf32, #sum>, tensor<8x8xf32>, tensor<16x8xf32, #sum>

// -----

%x = tile.poison : tensor<8xf32>
// expected-error @below {{needs a tile of rank 2, and rows along one of its axes}}
%0 = tile.share %x as "X" dense rows 0 : tensor<8xf32> -> tensor<8xf32>

// -----

%x = tile.poison : tensor<8x8xf32>
// expected-error @below {{needs a tile of rank 2, and rows along one of its axes}}
%0 = tile.share %x as "X" dense rows 2 : tensor<8x8xf32> -> tensor<8x8xf32>

// -----

%x = tile.poison : tensor<8x8xf32>
// expected-error @below {{needs an arrangement in shared memory}}
%0 = tile.share %x as "X" none rows 1 : tensor<8x8xf32> -> tensor<8x8xf32>

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{can only trade lane bases for register bases}}
%0 = tile.shuffle %x : tensor<32xf32> -> tensor<32xf32>

// -----

#lanes = #tile.layout<[32], lane = [[1], [2], [4], [8], [16]]>
#swapped = #tile.layout<[32], lane = [[2], [1], [4], [8], [16]]>
%x = tile.poison : tensor<32xf32, #lanes>
// expected-error @below {{can only trade lane bases for register bases}}
%0 = tile.shuffle %x : tensor<32xf32, #lanes> -> tensor<32xf32, #swapped>
