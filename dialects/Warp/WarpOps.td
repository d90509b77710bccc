//===- WarpOps.td - The operations of the warp dialect --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_WARP_WARPOPS_TD
#define HEDDLE_DIALECTS_WARP_WARPOPS_TD

include "Warp/WarpDialect.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Warp_Op<string mnemonic, list<Trait> traits = []>
    : Op<Warp_Dialect, mnemonic, traits>;

class Warp_MarkerOp<string mnemonic, string text> : Warp_Op<mnemonic> {
  let summary = text;
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

def Warp_RingOp : Warp_Op<"ring"> {
  let summary = "reserves shared memory, at `offset` once that is allocated";
  let arguments = (ins OptionalAttr<I64Attr>:$offset);
  let results = (outs Res<Warp_RingType, "", [MemAlloc]>:$result);
  let assemblyFormat = "(`at` $offset^)? attr-dict `:` qualified(type($result))";
}

defvar Warp_Position = (ins Warp_RingType:$ring, Tile_Coordinate:$position);
defvar Warp_PositionFormat = [{
  $ring `[` $position `:` type($position) `]` attr-dict `:`
  qualified(type($ring))
}];

def Warp_SlotOp : Warp_Op<"slot", [Pure, InferTypeOpAdaptor]> {
  let summary = "the buffers for one position in a ring's sequence of fills";
  let description = [{
    Position `n` uses stage `n % stages`.
  }];
  let arguments = Warp_Position;
  let results = (outs Variadic<Warp_BufferType>:$buffers);
  let assemblyFormat = Warp_PositionFormat;
}

class Warp_StepOp<string mnemonic, string text> : Warp_Op<mnemonic> {
  let summary = text;
  let arguments = Warp_Position;
  let assemblyFormat = Warp_PositionFormat;
}

def Warp_AcquireOp : Warp_StepOp<"acquire", "waits until a slot may be filled">;
def Warp_PublishOp : Warp_StepOp<"publish", "ends the writes and copies to a slot">;
def Warp_WaitOp : Warp_StepOp<"wait", "waits until a slot is full">;
def Warp_ReleaseOp : Warp_StepOp<"release", "ends the reads of a slot">;

def Warp_DrainOp : Warp_Op<"drain"> {
  let summary = "waits until a ring that was filled ahead is quiet";
  let description = [{
    After it, positions may start again at 0, or the memory be used otherwise.
  }];
  let arguments = (ins Warp_RingType:$ring);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring))";
}

//===----------------------------------------------------------------------===//
// Moving tiles
//===----------------------------------------------------------------------===//

def Warp_WriteOp : Warp_Op<"write"> {
  let summary = "stores a tile to shared memory, at most `width` elements at once";
  let arguments = (ins Tile_Tile:$value,
                       Arg<Warp_BufferType, "", [MemWrite]>:$buffer,
                       I64Attr:$width);
  let assemblyFormat = [{
    $value `,` $buffer `width` $width attr-dict `:` type($value) `->`
    qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Warp_ReadOp : Warp_Op<"read"> {
  let summary = "loads the part of a shared tile that starts at `origin`";
  let description = [{
    A read `for` tensor cores is of a left operand, unless it says `rhs`. It
    loads WMMA fragments if the layout is opaque, and otherwise uses `ldmatrix`
    where the two layouts allow that. Along the axis `cluster`, the coordinate
    chooses the block of the cluster whose buffer is read.
  }];
  let arguments = (ins Arg<Warp_BufferType, "", [MemRead]>:$buffer,
                       DenseI64ArrayAttr:$origin, I64Attr:$width,
                       OptionalAttr<Tile_MultiplicandAttr>:$multiplicand,
                       UnitAttr:$rhs, OptionalAttr<I64Attr>:$cluster);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $buffer `` $origin `width` $width (`for` `` $multiplicand^)? (`rhs` $rhs^)?
    (`cluster` $cluster^)? attr-dict `:` qualified(type($buffer)) `->`
    type($result)
  }];
  let hasVerifier = 1;
}

def Warp_CopyAsyncOp : Warp_Op<"copy_async"> {
  let summary = "starts `cp.async` copies, divided among threads as `spread` says";
  let arguments = !con((ins Arg<Warp_BufferType, "", [MemWrite]>:$buffer,
                            Arg<Ein_TensorType, "", [MemRead]>:$tensor,
                            Variadic<Tile_Coordinate>:$origin),
                       Tile_AccessAttrs, (ins Tile_LayoutAttr:$spread));
  let assemblyFormat = Tile_AccessFormat # [{
    `spread` qualified($spread) `to` $buffer attr-dict `:`
    qualified(type($tensor)) `->` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Warp_CopyTmaOp : Warp_Op<"copy_tma", [AttrSizedOperandSegments]> {
  let summary = "starts a copy by the tensor memory accelerator";
  let description = [{
    Once the ring is synchronised, the copy `signals` the mbarrier of its slot.
  }];
  let arguments = !con((ins Arg<Warp_BufferType, "", [MemWrite]>:$buffer,
                            Arg<Ein_TensorType, "", [MemRead]>:$tensor,
                            Variadic<Tile_Coordinate>:$origin,
                            Optional<Warp_MbarriersType>:$mbarriers,
                            Optional<Tile_Coordinate>:$position),
                       Tile_AccessAttrs);
  let assemblyFormat = Tile_AccessFormat # [{
    `to` $buffer (`signals` $mbarriers^ `[` $position `:` type($position) `]`
    `of` qualified(type($mbarriers)))? attr-dict `:` qualified(type($tensor))
    `->` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Asynchronous matrix multiplication
//===----------------------------------------------------------------------===//

class Warp_PendingOf<string tile, string pending> : TypesMatchWith<
    "the pending type wraps the tile's", tile, pending,
    "PendingType::get($_ctxt, ::llvm::cast<::mlir::RankedTensorType>($_self))">;

def Warp_WgmmaStartOp : Warp_Op<"wgmma_start",
                                [Warp_PendingOf<"accumulator", "result">]> {
  let summary = "hands an accumulator to the tensor cores";
  let arguments = (ins Tile_Tile:$accumulator);
  let results = (outs Warp_PendingType:$result);
  let assemblyFormat = "$accumulator attr-dict `:` type($accumulator)";
}

def Warp_WgmmaOp : Warp_Op<"wgmma", [AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "starts one group of `wgmma` on two shared tiles";
  let arguments = (ins Tile_MultiplicandAttr:$multiplicand, Warp_BufferType:$lhs,
                       Warp_BufferType:$rhs, Warp_PendingType:$accumulator);
  let results = (outs Warp_PendingType:$result);
  let assemblyFormat = [{
    `of` `` $multiplicand $lhs `,` $rhs `,` $accumulator attr-dict `:`
    qualified(type($lhs)) `,` qualified(type($rhs)) `,`
    qualified(type($accumulator))
  }];
  let hasVerifier = 1;
}

def Warp_WgmmaWaitOp : Warp_Op<"wgmma_wait"> {
  let summary = "waits until at most `pending` groups still read shared memory";
  let arguments = (ins I64Attr:$pending);
  let assemblyFormat = "$pending attr-dict";
}

def Warp_WgmmaFinishOp : Warp_Op<"wgmma_finish",
                                 [Warp_PendingOf<"result", "accumulator">]> {
  let summary = "waits for every group, and takes the accumulator back";
  let arguments = (ins Warp_PendingType:$accumulator);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$accumulator attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Roles
//===----------------------------------------------------------------------===//

def Warp_RolesOp : Warp_Op<"roles", [HasParent<"::heddle::tile::LaunchOp">,
                                     NoTerminator, NoRegionArguments]> {
  let summary = "runs a producer beside the launch's warps";
  let description = [{
    The launch's warps run `consumer`. `producerWarps` more are added, of which
    one thread runs `producer`. With `registers`, each consumer thread takes
    that many from the producer's warps.
  }];
  let arguments = (ins I64Attr:$producerWarps, OptionalAttr<I64Attr>:$registers);
  let regions = (region SizedRegion<1>:$producer, SizedRegion<1>:$consumer);
  let assemblyFormat = [{
    attr-dict-with-keyword `producer` `warps` $producerWarps $producer
    `consumer` (`registers` $registers^)? $consumer
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// What ring steps become
//===----------------------------------------------------------------------===//

def Warp_BarrierOp : Warp_MarkerOp<"barrier", "synchronises the warps of a launch or role">;
def Warp_CommitOp : Warp_MarkerOp<"commit_copies", "closes a group of `cp.async`">;
def Warp_ProxyFenceOp : Warp_MarkerOp<"proxy_fence",
    "makes a thread's writes to shared memory visible to `wgmma` and TMA">;

def Warp_ClusterBarrierOp : Warp_Op<"cluster_barrier"> {
  let summary = "synchronises a cluster; orders memory too, unless `relaxed`";
  let arguments = (ins UnitAttr:$relaxed);
  let assemblyFormat = "(`relaxed` $relaxed^)? attr-dict";
}

def Warp_WaitCopiesOp : Warp_Op<"wait_copies"> {
  let summary = "waits until at most `pending` of a thread's groups are copying";
  let arguments = (ins I64Attr:$pending);
  let assemblyFormat = "$pending attr-dict";
}

def Warp_MbarriersOp : Warp_Op<"mbarriers"> {
  let summary = "initialises mbarriers whose phases end after some `arrivals`";
  let arguments = (ins I64Attr:$arrivals, OptionalAttr<I64Attr>:$offset);
  let results = (outs Warp_MbarriersType:$result);
  let assemblyFormat = [{
    `arrivals` $arrivals (`at` $offset^)? attr-dict `:` qualified(type($result))
  }];
}

class Warp_MbarrierOp<string mnemonic, string text, dag more = (ins)>
    : Warp_Op<mnemonic> {
  let summary = text;
  let arguments = !con((ins Warp_MbarriersType:$mbarriers,
                            Tile_Coordinate:$position), more);
  let assemblyFormat = [{
    $mbarriers `[` $position `:` type($position) `]` attr-dict `:`
    qualified(type($mbarriers))
  }];
}

def Warp_MbarrierWaitOp : Warp_MbarrierOp<"mbarrier_wait",
    "waits for the phase with the parity of `position / stages` to end">;
def Warp_MbarrierArriveOp : Warp_MbarrierOp<"mbarrier_arrive",
    "arrives once for each warp">;
def Warp_MbarrierExpectOp : Warp_MbarrierOp<"mbarrier_expect",
    "arrives, and holds the phase open until `bytes` have been copied",
    (ins I64Attr:$bytes)>;

//===----------------------------------------------------------------------===//
// What the host passes to a kernel function
//===----------------------------------------------------------------------===//

class Warp_HostOp<string mnemonic, list<Trait> traits = []>
    : Warp_Op<mnemonic, traits # [HasParent<"::heddle::ein::KernelOp">]>;

def Warp_AddressOp : Warp_HostOp<"address", [Pure]> {
  let summary = "a tensor's address";
  let arguments = (ins Ein_TensorType:$tensor);
  let results = (outs AnyType:$result);
  let assemblyFormat =
      "$tensor attr-dict `:` qualified(type($tensor)) `->` type($result)";
}

def Warp_FaultFlagOp : Warp_HostOp<"fault_flag", [Pure]> {
  let summary = "the address of the word that a bad subscript sets";
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Warp_TensorMapOp : Warp_HostOp<"tensor_map", [Pure]> {
  let summary = "a descriptor for TMA; see heddle::TensorMap";
  let arguments = (ins Ein_TensorType:$tensor, DenseI64ArrayAttr:$dimensions,
                       DenseI64ArrayAttr:$box, I64Attr:$swizzle);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $tensor `dimensions` $dimensions `box` $box `swizzle` $swizzle attr-dict `:`
    qualified(type($tensor)) `->` type($result)
  }];
}

def Warp_DispatchOp : Warp_HostOp<"dispatch"> {
  let summary = "launches a kernel function";
  let arguments = (ins FlatSymbolRefAttr:$entry, I64:$blocks, I64Attr:$threads,
                       I64Attr:$sharedBytes, Variadic<AnyType>:$arguments,
                       DefaultValuedAttr<I64Attr, "1">:$cluster);
  let assemblyFormat = [{
    $entry `blocks` $blocks `threads` $threads `shared` $sharedBytes
    (`with` $arguments^ `:` type($arguments))? attr-dict
  }];
}

#endif // HEDDLE_DIALECTS_WARP_WARPOPS_TD
