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

%x = tile.poison : tensor<64xf32>
// expected-error @below {{needs inputs of the result's shape and layout, or narrower ones}}
%0 = tile.map(%x) : (tensor<64xf32>) -> tensor<32xf32> {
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
// expected-error @below {{cannot change the tile's shape}}
%0 = tile.share %x as "X" dense rows 0 : tensor<8xf32> -> tensor<16xf32>

// -----

%x = tile.poison : tensor<8x8xf32>
// expected-error @below {{names an axis that the tile lacks}}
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

// -----

%x = tile.poison : tensor<1xf32>
// expected-error @below {{names an axis that the tile lacks}}
%0 = tile.share %x as "" dense rows 0 cluster 1 : tensor<1xf32> -> tensor<2xf32>

// -----

%x = tile.poison : tensor<2xf32>
// expected-error @below {{cannot change the tile's shape}}
%0 = tile.share %x as "" dense rows 0 cluster 0 : tensor<2xf32> -> tensor<2xf32>

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    // expected-error @below {{needs an origin, axis and mask for each dimension}}
    %0 = tile.load %X[%i : i32] axes [0] masked [true] shift [1, 1] : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    %at = tile.poison : tensor<32xi32>
    // expected-error @below {{needs subscripts of i64 and a mask of i1 that broadcast to its tile}}
    %0 = tile.gather %X[%at : tensor<32xi32>] axes [-1] : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    %mask = tile.poison : tensor<64xi1>
    // expected-error @below {{needs subscripts of i64 and a mask of i1 that broadcast to its tile}}
    %0 = tile.gather %X[%i : i32] axes [0] if %mask : tensor<64xi1> : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    %mask = tile.poison : tensor<32xi1>
    // expected-error @below {{has a subscript or a mask that varies within a run}}
    %0 = tile.gather %X[%i : i32] axes [0] if %mask : tensor<32xi1> width 2 : !row -> tensor<32xf32>
  }
}

// -----

!row = !ein.tensor<f32, rank = 1, unit = 0, align = 8>
ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !row
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%i: i32):
    %x = tile.poison : tensor<32xf32>
    // expected-error @below {{accumulates only single elements of 32 or 64 bits}}
    tile.scatter accumulate %x, %X[%i : i32] axes [0] width 2 : tensor<32xf32> -> !row
  }
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{needs a body that merges two tuples of states}}
%0 = tile.reduce (%x) : (tensor<32xf32>) -> tensor<1xf32> {
^bb0(%a: f32):
  tile.yield %a : f32
}

// -----

%x = tile.poison : tensor<32xf16>
// expected-error @below {{needs tuples of its states, each of one shape and layout}}
%0 = tile.reduce (%x) : (tensor<32xf16>) -> tensor<1xf32> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{needs inits of the results' types}}
%0 = tile.reduce (%x) init (%x : tensor<32xf32>) : (tensor<32xf32>) -> tensor<1xf32> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{needs results that are narrower than its inputs}}
%0 = tile.reduce (%x) : (tensor<32xf32>) -> tensor<64xf32> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

%x = tile.poison : tensor<32xf32>
%first = tile.poison : tensor<1xf32>
// expected-error @below {{needs inits, results of its inputs' types, and an axis of them}}
%0 = tile.scan (%x) along 1 init (%first : tensor<1xf32>) : (tensor<32xf32>) -> tensor<32xf32> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

%x = tile.poison : tensor<32xf32>
// expected-error @below {{needs inits with one element along the axis}}
%0 = tile.scan (%x) along 0 init (%x : tensor<32xf32>) : (tensor<32xf32>) -> tensor<32xf32> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

#two = #tile.layout<[64], register = [[32]], lane = [[1], [2], [4], [8], [16]]>
#one = #tile.layout<[1], lane = [[0], [0], [0], [0], [0]]>
%x = tile.poison : tensor<64xf32, #two>
%first = tile.poison : tensor<1xf32, #one>
// expected-error @below {{needs a layout with one run for each thread along the axis}}
%0 = tile.scan (%x) along 0 init (%first : tensor<1xf32, #one>) : (tensor<64xf32, #two>) -> tensor<64xf32, #two> {
^bb0(%a: f32, %b: f32):
  tile.yield %a : f32
}

// -----

#two = #tile.layout<[64], register = [[32]], lane = [[1], [2], [4], [8], [16]]>
%x = tile.poison : tensor<64xf32, #two>
// expected-error @below {{needs a tile of which each thread holds one element}}
%0 = tile.extract %x : tensor<64xf32, #two>
