//===- Passes.td - Passes from one level to the next ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_CONVERSION_PASSES_TD
#define HEDDLE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def TileBlocksPass : Pass<"tile-blocks", "::heddle::ein::KernelOp"> {
  let summary = "Tile each stage onto thread blocks";
  let description = [{
    Obeys `tile`, `warps`, `shared` and `group`. Each stage becomes a launch with
    one block for each tile. Reads of rectangles become `tile.load`, contractions
    become loops of `tile.dot`, and all other scalar code goes into `tile.map`.
    Past the end of a contraction, a sum of products gets zeros, after any work
    on its operands; any other step gets a second loop, one position at a time.

    ```mlir
    ein.stage "C" ["i", "j"] to (%M, %N) schedule ... {
      %sum = ein.reduce ["k"] from (%c0) to (%K) ...
      ein.store %sum, %C[%i, %j]
    }
    ```
    becomes
    ```mlir
    tile.launch "C" blocks %tiles warps 8 schedule ... {
      %sum = scf.for %step = %c0 to %steps step %c1 iter_args(%acc = %zeros) {
        %a = tile.load %A[%i, %k : i32, i32] axes [0, 1] masked [true, true]
        %b = tile.load %B[%k, %j : i32, i32] axes [0, 1] masked [true, true]
        %next = tile.dot product (%a) (%b) %acc
        scf.yield %next
      }
      tile.store %sum, %C[%i, %j : i32, i32] axes [0, 1] masked [true, true]
    }
    ```
  }];
  let dependentDialects = ["::heddle::tile::TileDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect"];
}

def WarpToNVVMPass : Pass<"warp-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Write each launch as the code of one thread";
  let description = [{
    A tile becomes the registers that its layout gives to a thread, and each op
    the instructions that the layouts allow: vector accesses, `ldmatrix`, WMMA,
    `mma.sync`, `wgmma`, `cp.async` and TMA.

    ```mlir
    tile.launch "Y" blocks %n warps 4 ... {
      %x = tile.load %X[%i : i32] axes [0] masked [false] width 4
    ```
    becomes
    ```mlir
    %address = warp.address %X : !f32_1d -> !llvm.ptr<1>
    tile.launch "Y" blocks %n warps 4 ... attributes {threads = 128} {
      %x = llvm.load %element {alignment = 16} : !llvm.ptr<1> -> vector<4xi32>
    ```
  }];
  let dependentDialects = ["::heddle::warp::WarpDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::NVVM::NVVMDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
}

def OutlineKernelsPass : Pass<"outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Move each launch's body into a kernel function";
  let description = [{
    The function's parameters are the host's values that the body used.

    ```mlir
    tile.launch "Y" blocks %n warps 4 ... { ... %address ... }
    ```
    becomes
    ```mlir
    warp.dispatch @heddle_scale_Y blocks %n threads 128 shared 0 with %address
    llvm.func @heddle_scale_Y(%X: !llvm.ptr<1>) attributes {nvvm.kernel} { ... }
    ```
  }];
  let dependentDialects = ["::heddle::warp::WarpDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::NVVM::NVVMDialect"];
}

def ScalarsToLLVMPass : Pass<"scalars-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower the arithmetic and loops of kernel functions to LLVM";
  let description = [{
    Applies upstream's conversions inside functions only, so that the host's
    arithmetic stays readable by the planner. Functions that have no instruction
    become calls into libdevice.

    ```mlir
    %y = math.tanh %x : f32
    ```
    becomes
    ```mlir
    %y = llvm.call @__nv_tanhf(%x) : (f32) -> f32
    ```
  }];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

#endif // HEDDLE_CONVERSION_PASSES_TD
