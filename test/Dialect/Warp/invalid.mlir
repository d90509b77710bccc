// RUN: heddle-opt %s --split-input-file --verify-diagnostics

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tile = tensor<16x16xbf16, #regs>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    // expected-error @below {{failed to parse Warp_RingType}}
    // expected-error @below {{a buffer needs a tile with axes and a shared layout}}
    %ring = warp.ring : !warp.ring<1 of !warp.buffer<!tile>>
  }
}

// -----

#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    // expected-error @below {{a ring needs at least one stage}}
    %ring = warp.ring : !warp.ring<0 of !buffer>
  }
}

// -----

#half = #tile.layout<[16, 8], register = [[0, 1], [0, 2]], lane = [[0, 4], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %tile = tile.poison : tensor<16x8xbf16, #half>
    // expected-error @below {{must fill the whole buffer}}
    warp.write %tile, %buffer width 1 : tensor<16x8xbf16, #half> -> !buffer
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!sum = tensor<16x16xf32, #regs>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %tile = tile.poison : !sum
    // expected-error @below {{needs a tile with a layout, of the buffer's type and rank}}
    warp.write %tile, %buffer width 1 : !sum -> !buffer
  }
}

// -----

#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs a tile with a layout, of the buffer's type and rank}}
    %tile = warp.read %buffer[0, 0] width 1 : !buffer -> tensor<16x16xbf16>
  }
}

// -----

#half = #tile.layout<[16, 8], register = [[0, 1], [0, 2]], lane = [[0, 4], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs an aligned part of the buffer}}
    %tile = warp.read %buffer[0, 4] width 1 : !buffer -> tensor<16x8xbf16, #half>
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tile = tensor<16x16xbf16, #regs>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs an aligned part of the buffer}}
    %tile = warp.read %buffer[16, 0] width 1 : !buffer -> !tile
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tile = tensor<16x16xbf16, #regs>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs a width that is a power of two}}
    %tile = warp.read %buffer[0, 0] width 3 : !buffer -> !tile
  }
}

// -----

#opaque = #tile.layout<[16, 16], register = [[0, 0], [0, 0], [0, 0]], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]]>
#swizzled = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 8], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #swizzled>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{cannot move WMMA fragments through a swizzled buffer}}
    %tile = warp.read %buffer[0, 0] width 1 for bf16 : !buffer -> tensor<16x16xbf16, #opaque>
  }
}

// -----

#opaque = #tile.layout<[16, 16], register = [[0, 0], [0, 0], [0, 0]], lane = [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs to know what its WMMA fragments are for}}
    %tile = warp.read %buffer[0, 0] width 1 : !buffer -> tensor<16x16xbf16, #opaque>
  }
}

// -----

#half = #tile.layout<[16, 8], register = [[0, 1], [0, 2]], lane = [[0, 4], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tensor = !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  %A = ein.tensor "A"[%N, %N] : !tensor
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs a register layout of the buffer's shape}}
    warp.copy_async %A[%zero, %zero : i32, i32] axes [0, 1] masked [true, true] width 4
        spread #half to %buffer : !tensor -> !buffer
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tensor = !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  %A = ein.tensor "A"[%N, %N] : !tensor
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs runs of at least 4 bytes that are contiguous on both sides}}
    warp.copy_async %A[%zero, %zero : i32, i32] axes [0, 1] masked [true, true]
        spread #regs to %buffer : !tensor -> !buffer
  }
}

// -----

#padded = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]], pad = [8, 16]>
!tensor = !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
!buffer = !warp.buffer<tensor<16x16xbf16, #padded>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  %A = ein.tensor "A"[%N, %N] : !tensor
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs an aligned tensor, and a dense or swizzled buffer whose rows run the same way}}
    warp.copy_tma %A[%zero, %zero : i32, i32] axes [0, 1] masked [true, true]
        to %buffer : !tensor -> !buffer
  }
}

// -----

#half = #tile.layout<[16, 8], register = [[0, 1], [0, 2]], lane = [[0, 4], [1, 0], [2, 0], [4, 0], [8, 0]]>
#swizzled = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 8], [8, 0]]>
!buffer = !warp.buffer<tensor<16x16xbf16, #swizzled>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %sum = tile.poison : tensor<16x8xf32, #half>
    %pending = warp.wgmma_start %sum : tensor<16x8xf32, #half>
    // expected-error @below {{needs operands of M x K and K x N for a result of M x N}}
    %next = warp.wgmma of bf16 %buffer, %buffer, %pending : !buffer, !buffer, !warp.pending<tensor<16x8xf32, #half>>
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!sum = tensor<16x16xf32, #regs>
!buffer = !warp.buffer<tensor<16x16xbf16, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %sum = tile.poison : !sum
    %pending = warp.wgmma_start %sum : !sum
    // expected-error @below {{needs swizzled operands}}
    %next = warp.wgmma of bf16 %buffer, %buffer, %pending : !buffer, !buffer, !warp.pending<!sum>
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#swizzled64 = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 4], [4, 8], [8, 0]]>
!sum = tensor<16x16xf32, #regs>
!buffer = !warp.buffer<tensor<16x16xf32, #swizzled64>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %sum = tile.poison : !sum
    %pending = warp.wgmma_start %sum : !sum
    // expected-error @below {{transposes only 16-bit operands}}
    %next = warp.wgmma of tf32 %buffer, %buffer, %pending : !buffer, !buffer, !warp.pending<!sum>
  }
}

// -----

ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    warp.roles producer warps 1 {
      // expected-error @below {{needs the launch's warps, but the producer is one thread}}
      warp.barrier
    } consumer {
      warp.barrier
    }
  }
}

// -----

#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!tile = tensor<16x16xbf16, #regs>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    warp.roles producer warps 1 {
      // expected-error @below {{needs the launch's warps, but the producer is one thread}}
      %tile = tile.poison : !tile
    } consumer {
      warp.barrier
    }
  }
}

// -----

// A pending accumulator cannot be read.
#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#dense = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
!sum = tensor<16x16xf32, #regs>
!buffer = !warp.buffer<tensor<16x16xf32, #dense>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    %zero = arith.constant 0 : i32
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%zero : i32] : !warp.ring<1 of !buffer>
    %sum = tile.poison : !sum
    %pending = warp.wgmma_start %sum : !sum
    // expected-error @below {{operand #0 must be statically shaped tensor}}
    "warp.write"(%pending, %buffer) {width = 1} : (!warp.pending<!sum>, !buffer) -> ()
  }
}

// -----

ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    // expected-error @below {{expects parent op 'ein.kernel'}}
    %flag = warp.fault_flag : !llvm.ptr<1>
  }
}

// -----

// Along the cluster's axis, each block's buffer has one element.
#lanes = #tile.layout<[2], lane = [[1], [0], [0], [0], [0]]>
!buffer = !warp.buffer<tensor<2xf32, #tile.layout<[2], offset = [[1]]>>>
ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<cluster = 2> {
  ^bb0(%block: i32):
    %ring = warp.ring : !warp.ring<1 of !buffer>
    %buffer = warp.slot %ring[%block : i32] : !warp.ring<1 of !buffer>
    // expected-error @below {{needs an aligned part of the buffer}}
    %0 = warp.read %buffer[0] width 1 cluster 0 : !buffer -> tensor<2xf32, #lanes>
  }
}
