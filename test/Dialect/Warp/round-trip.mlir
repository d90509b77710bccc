// RUN: heddle-opt %s | heddle-opt | FileCheck %s

// CHECK: !buffer = !warp.buffer<tensor<16x16xbf16, #shared>>
// CHECK: !ring = !warp.ring<2 of !buffer, !buffer>
#regs = #tile.layout<[16, 16], register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0]]>
#half = #tile.layout<[16, 8], register = [[0, 1], [0, 2]], lane = [[0, 4], [1, 0], [2, 0], [4, 0], [8, 0]]>
#swizzled = #tile.layout<[16, 16], offset = [[0, 1], [0, 2], [0, 4], [0, 8], [1, 0], [2, 0], [4, 8], [8, 0]]>
!tensor = !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
!tile = tensor<16x16xbf16, #regs>
!sum = tensor<16x16xf32, #regs>
!buffer = !warp.buffer<tensor<16x16xbf16, #swizzled>>
!ring = !warp.ring<2 of !buffer, !buffer>

ein.kernel "k" for "sm_90a" {
  %N = ein.size "N"
  %A = ein.tensor "A"[%N, %N] : !tensor
  tile.launch "k" blocks %N warps 1 schedule #ein.schedule<> {
  ^bb0(%block: i32):
    // CHECK: warp.ring at 1024
    %ring = warp.ring at 1024 : !ring
    // CHECK: warp.mbarriers arrivals 1 at 0
    %full = warp.mbarriers arrivals 1 at 0 : !warp.mbarriers<2>
    // CHECK: warp.acquire {{[^ ]+}}[{{[^ ]+}} : i32]
    warp.acquire %ring[%block : i32] : !ring
    // CHECK: warp.slot {{[^ ]+}}[{{[^ ]+}} : i32]
    %a, %b = warp.slot %ring[%block : i32] : !ring
    %tile = tile.poison : !tile
    // CHECK: warp.write {{[^ ]+}}, {{[^ ]+}} width 8
    warp.write %tile, %a width 8 : !tile -> !buffer
    // CHECK: warp.copy_async %A[{{[^ ]+}}, {{[^ ]+}} : i32, i32] axes [0, 1] masked [true, false] width 8 spread {{[^ ]+}} to {{[^ ]+}}
    warp.copy_async %A[%block, %block : i32, i32] axes [0, 1] masked [true, false] width 8 spread #regs to %b : !tensor -> !buffer
    // CHECK: warp.publish {{[^ ]+}}[{{[^ ]+}} : i32]
    warp.publish %ring[%block : i32] : !ring
    // CHECK: warp.wait {{[^ ]+}}[{{[^ ]+}} : i32]
    warp.wait %ring[%block : i32] : !ring
    // CHECK: warp.read {{[^ ]+}}[0, 8] width 4 for bf16 rhs
    %part = warp.read %b[0, 8] width 4 for bf16 rhs : !buffer -> tensor<16x8xbf16, #half>
    %sum = tile.poison : !sum
    // CHECK: warp.wgmma_start {{[^ ]+}}
    %pending = warp.wgmma_start %sum : !sum
    // CHECK: warp.wgmma of bf16 {{[^ ]+}}, {{[^ ]+}}, {{[^ ]+}}
    %next = warp.wgmma of bf16 %a, %b, %pending : !buffer, !buffer, !warp.pending<!sum>
    // CHECK: warp.wgmma_wait 1
    warp.wgmma_wait 1
    // CHECK: warp.wgmma_finish {{[^ ]+}}
    %done = warp.wgmma_finish %next : !sum
    // CHECK: warp.release {{[^ ]+}}[{{[^ ]+}} : i32]
    warp.release %ring[%block : i32] : !ring
    // CHECK: warp.drain {{[^ ]+}}
    warp.drain %ring : !ring
    // CHECK: warp.commit_copies
    warp.commit_copies
    // CHECK: warp.wait_copies 2
    warp.wait_copies 2
    // CHECK: warp.proxy_fence
    warp.proxy_fence
    // CHECK: warp.barrier
    warp.barrier
    // CHECK-NEXT: warp.cluster_barrier{{$}}
    warp.cluster_barrier
    // CHECK-NEXT: warp.cluster_barrier relaxed
    warp.cluster_barrier relaxed
    // CHECK: warp.roles producer warps 4 {
    warp.roles producer warps 4 {
      // CHECK: warp.mbarrier_expect {{[^ ]+}}[{{[^ ]+}} : i32] {bytes = 512 : i64}
      warp.mbarrier_expect %full[%block : i32] {bytes = 512 : i64} : !warp.mbarriers<2>
      // CHECK: warp.copy_tma %A[{{[^ ]+}}, {{[^ ]+}} : i32, i32] axes [0, 1] masked [true, true] to {{[^ ]+}} signals {{[^ ]+}}[{{[^ ]+}} : i32] of !warp.mbarriers<2>
      warp.copy_tma %A[%block, %block : i32, i32] axes [0, 1] masked [true, true] to %a signals %full[%block : i32] of !warp.mbarriers<2> : !tensor -> !buffer
    // CHECK: } consumer registers 232 {
    } consumer registers 232 {
      // CHECK: warp.mbarrier_wait {{[^ ]+}}[{{[^ ]+}} : i32]
      warp.mbarrier_wait %full[%block : i32] : !warp.mbarriers<2>
      // CHECK: warp.mbarrier_arrive {{[^ ]+}}[{{[^ ]+}} : i32]
      warp.mbarrier_arrive %full[%block : i32] : !warp.mbarriers<2>
    }
  }
  // CHECK: warp.address %A
  %address = warp.address %A : !tensor -> !llvm.ptr<1>
  // CHECK: warp.fault_flag
  %flag = warp.fault_flag : !llvm.ptr<1>
  // CHECK: warp.tensor_map %A dimensions [1, 0] box [16, 16] swizzle 32
  %map = warp.tensor_map %A dimensions [1, 0] box [16, 16] swizzle 32 : !tensor -> !llvm.ptr
  // CHECK: warp.dispatch @entry blocks %N threads 128 shared 512 with {{[^ ]+}}, {{[^ ]+}}, {{[^ ]+}}
  warp.dispatch @entry blocks %N threads 128 shared 512 with %address, %flag, %map : !llvm.ptr<1>, !llvm.ptr<1>, !llvm.ptr
}
