//===- Passes.td - Passes on the warp dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_WARP_PASSES_TD
#define HEDDLE_TRANSFORMS_WARP_PASSES_TD

include "mlir/Pass/PassBase.td"

class Warp_Pass<string name> : Pass<name, "::heddle::ein::KernelOp"> {
  let dependentDialects = ["::heddle::warp::WarpDialect",
                           "::mlir::scf::SCFDialect"];
}

def PromoteSharedPass : Warp_Pass<"warp-promote-shared"> {
  let summary = "Stage tiles in shared memory, dense, padded or swizzled";
  let description = [{
    Obeys `shared` and `vector`. The shared operands of a loop get one ring of
    one stage. Contractions then read it a few positions of `k` at a time, so
    that a thread holds only a slice of each operand; `wgmma` reads it in place.

    ```mlir
    %s = tile.share %a as "A" pad by 8 rows 1
    %d = tile.mma sync of bf16 %s, ...
    ```
    becomes
    ```mlir
    warp.acquire %ring[%step]
    %buffer = warp.slot %ring[%step]
    warp.write %a, %buffer width 8
    warp.publish %ring[%step]
    warp.wait %ring[%step]
    %s0 = warp.read %buffer[0, 0] width 8 for bf16
    %d0 = tile.mma sync of bf16 %s0, ...
    %s1 = warp.read %buffer[0, 16] width 8 for bf16
    %d1 = tile.mma sync of bf16 %s1, ...
    warp.release %ring[%step]
    ```
  }];
}

def SelectCopiesPass : Warp_Pass<"warp-select-copies"> {
  let summary = "Let hardware copy tiles that threads would only pass on";
  let description = [{
    Obeys `copy`. A ring is filled by TMA only if all of it can be. Where a
    call's alignment is in the way, the next best means is used, with a remark.

    ```mlir
    %a = tile.load %A[%i, %k] ...
    warp.write %a, %buffer width 8
    ```
    becomes
    ```mlir
    warp.copy_tma %A[%i, %k] ... to %buffer
    ```
  }];
}

def PrefetchPass : Warp_Pass<"warp-prefetch"> {
  let summary = "Fetch operands some steps before they are used";
  let description = [{
    Obeys `prefetch`, and gives each loop's ring that many stages. Unless a
    producer will fill it, the loop fills the slot `stages - 1` steps ahead:
    copies and loads start before the arithmetic, and what was loaded is written
    after it. Operands that bypass shared memory are carried in registers, one
    step ahead.

    ```mlir
    scf.for %step {
      fill(%step); warp.wait %ring[%step]; compute; warp.release %ring[%step]
    }
    ```
    becomes, for three stages,
    ```mlir
    fill(0); fill(1)
    scf.for %step {
      warp.wait %ring[%step]
      %loaded = start(%step + 2); compute; write(%loaded)
      warp.release %ring[%step]
    }
    warp.drain %ring
    ```
  }];
}

def ReorderPass : Warp_Pass<"warp-reorder"> {
  let summary = "Move arithmetic across barriers, to cover the loads behind them";
  let description = [{
    Obeys `reorder`. The assembler schedules each basic block anew, so this pass
    does what it cannot. The last slice of a step is put off until the next
    step's first reads are under way, past the barrier. With `wgmma`, a step waits
    for the previous step's multiplications, not its own.

    ```mlir
    scf.for %step { warp.wait; read 0; dot 0; read 1; dot 1; warp.release }
    ```
    becomes
    ```mlir
    scf.for %step { warp.wait; read 0; dot 1 of the step before; read 1; dot 0; warp.release }
    dot 1 of the last step
    ```
  }];
}

def SpecializePass : Warp_Pass<"warp-specialize"> {
  let summary = "Give the TMA copies to a producer warp";
  let description = [{
    The producer runs the launch's loops with only what the copies need, and the
    consumers run the rest. The producer is as far ahead as the ring allows, also
    from one persistent tile to the next, so positions count on across tiles.

    ```mlir
    scf.for %step { warp.acquire; warp.copy_tma; warp.publish; warp.wait; ... }
    ```
    becomes
    ```mlir
    warp.roles producer warps 4 {
      scf.for %step { warp.acquire; warp.copy_tma; warp.publish }
    } consumer registers 232 {
      scf.for %step { warp.wait; ... }
    }
    ```
  }];
}

def SynchronizePass : Warp_Pass<"warp-synchronize"> {
  let summary = "Turn the steps of rings into barriers";
  let description = [{
    A ring between roles gets two mbarriers a stage, one for full and one for
    empty. Any other ring gets a block barrier a step, or two if it has one
    stage, with groups of `cp.async` and a proxy fence where it needs them.

    ```mlir
    warp.wait %ring[%step] : !warp.ring<4 of ...>
    ```
    becomes
    ```mlir
    warp.wait_copies 2
    warp.barrier
    ```
  }];
}

def AllocatePass : Warp_Pass<"warp-allocate"> {
  let summary = "Give rings and mbarriers their places in shared memory";
  let description = [{
    Those whose uses do not overlap share space. More than the architecture has
    is an error.

    ```mlir
    %ring = warp.ring : !ring
    ```
    becomes
    ```mlir
    %ring = warp.ring at 0 : !ring
    ```
  }];
}

#endif // HEDDLE_TRANSFORMS_WARP_PASSES_TD
