//===- Passes.td - Passes on the tile dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TRANSFORMS_TILE_PASSES_TD
#define HEDDLE_TRANSFORMS_TILE_PASSES_TD

include "mlir/Pass/PassBase.td"

class Tile_Pass<string name> : Pass<name, "::heddle::ein::KernelOp"> {
  let dependentDialects = ["::heddle::tile::TileDialect",
                           "::mlir::scf::SCFDialect"];
}

def PersistPass : Tile_Pass<"tile-persist"> {
  let summary = "Keep one set of blocks resident, and loop over the tiles";
  let description = [{
    Obeys `persist` and `occupancy`.

    ```mlir
    tile.launch "C" blocks %tiles ... {
    ^bb0(%block: i32):
    ```
    becomes
    ```mlir
    %resident = arith.minsi %tiles, %processors
    tile.launch "C" blocks %resident ... {
    ^bb0(%block: i32):
      scf.for unsigned %tile = %block to %tiles step %resident {
    ```
  }];
}

def BlockRegistersPass : Tile_Pass<"tile-block-registers"> {
  let summary = "Give each thread a block of every dot's accumulator";
  let description = [{
    Obeys `registers` and `warps`, under `mma none`. The operands get the layout
    in which a thread holds the rows and columns of its block, so that each
    value that it loads serves a whole row or column of multiplications.

    ```mlir
    tile.dot (%a) (%b) %c : (tensor<128x8xf32>) (tensor<8x128xf32>) ...
    ```
    becomes
    ```mlir
    tile.dot (%a) (%b) %c : (tensor<128x8xf32, #rows>) (tensor<8x128xf32, #columns>) ...
    ```
  }];
}

def SelectMmaPass : Tile_Pass<"tile-select-mma"> {
  let summary = "Put sums of products on tensor cores";
  let description = [{
    Obeys `mma` and `warps`. The accumulator and the operands get the layouts of
    the instruction's fragments. Those of WMMA are opaque, so its results go
    through shared memory before anything else touches them.

    ```mlir
    tile.dot product of bf16 (%a) (%b) %c { ... }
    ```
    becomes
    ```mlir
    tile.mma sync of bf16 %a, %b, %c
    ```
  }];
}

def DistributePass : Tile_Pass<"tile-distribute"> {
  let summary = "Spread the tiles of a launch with no contraction over threads";
  let description = [{
    Obeys `registers`, `vector` and `shared`. The whole tile gets one layout, and
    each narrower tile what is left of it, so broadcasts move nothing. A load
    whose rows run across the last axis follows them, and turns in padded shared
    memory.

    ```mlir
    %x = tile.load %X[%i, %j] axes [1, 0] ... -> tensor<64x64xf32>
    ```
    becomes
    ```mlir
    %0 = tile.load %X[%i, %j] axes [1, 0] ... -> tensor<64x64xf32, #columns>
    %x = tile.share %0 as <"" pad by 1> rows 0 : ... -> tensor<64x64xf32, #rows>
    ```
  }];
}

def CrossWarpsPass : Tile_Pass<"tile-cross-warps"> {
  let summary = "Take reductions and scans through shared memory where they must";
  let description = [{
    Each warp reduces what it holds, and all warps read all the totals. The
    blocks of a cluster then do the same with each other's shared memory. What
    is left needs only registers and shuffles, and has a fixed order.

    ```mlir
    %sum = tile.reduce (%x) : (tensor<1024xf32>) -> tensor<1xf32>
    ```
    becomes, with four warps,
    ```mlir
    %0 = tile.reduce (%x) : (tensor<1024xf32>) -> tensor<4xf32, #inWarps>
    %1 = tile.share %0 ... -> tensor<4xf32, #inLanes>
    %sum = tile.reduce (%1) : (tensor<4xf32, #inLanes>) -> tensor<1xf32>
    ```
  }];
}

def HintCachesPass : Tile_Pass<"tile-hint-caches"> {
  let summary = "Tell the caches what will not change, or be needed again";
  let description = [{
    In a launch with no contraction, reads of what it does not write take the
    read-only path. Obeys `stream`, under which results, and the last read of an
    element, are the first to be evicted.

    ```mlir
    tile.load %X[%i : i32] axes [0] masked [true]
    ```
    becomes
    ```mlir
    tile.load %X[%i : i32] axes [0] masked [true] caching<constant>
    ```
  }];
}

def CoalescePass : Tile_Pass<"tile-coalesce"> {
  let summary = "Choose layouts and widths that suit global memory";
  let description = [{
    Obeys `vector`. Each access gets the widest run that the tensor's alignment
    and bounds allow. Tiles that no contraction has given a layout put adjacent
    lanes on adjacent runs. An accumulator whose rows would fill less than a
    32-byte sector is shuffled into longer runs before it is stored.

    ```mlir
    tile.load %X[%i : i32] axes [0] masked [true] : ... -> tensor<1024xf32>
    ```
    becomes
    ```mlir
    tile.load %X[%i : i32] axes [0] masked [true] width 4 : ... -> tensor<1024xf32, #runs>
    ```
  }];
}

#endif // HEDDLE_TRANSFORMS_TILE_PASSES_TD
