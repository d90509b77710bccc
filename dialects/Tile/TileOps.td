//===- TileOps.td - The operations of the tile dialect --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_TILE_TILEOPS_TD
#define HEDDLE_DIALECTS_TILE_TILEOPS_TD

include "Tile/TileDialect.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits>;

defvar Tile_CachingArg =
    (ins DefaultValuedAttr<Tile_CachingAttr, "Caching::Plain">:$caching);
defvar Tile_CachingFormat = "(`caching` `` $caching^)? ";

def Tile_LaunchOp : Tile_Op<"launch", [HasParent<"::heddle::ein::KernelOp">,
                                       NoTerminator, SingleBlock]> {
  let summary = "runs its body once in each thread block of a grid";
  let description = [{
    The body takes the block's number, and may use the host's values. Tiles are
    spread over `warps` warps. `threads` and `sharedBytes` are set once the body
    is the code of one thread.
  }];
  let arguments = (ins StrAttr:$name, I64:$blocks, I64Attr:$warps,
                       Ein_ScheduleAttr:$schedule,
                       OptionalAttr<I64Attr>:$threads,
                       OptionalAttr<I64Attr>:$sharedBytes);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $name `blocks` $blocks `warps` $warps `schedule` qualified($schedule)
    attr-dict-with-keyword $bodyRegion
  }];
  let hasRegionVerifier = 1;
}

def Tile_LoadOp : Tile_Op<"load"> {
  let summary = "reads a rectangle of a tensor";
  let description = [{
    Dimension `d` is subscripted by `origin[d]` plus the coordinate along tile
    axis `axes[d]`, or by `origin[d]` alone where that is -1. Along a `masked`
    dimension the subscript may be outside, where the element is 0. Aligned runs
    of `width` elements along the unit-stride dimension can be read at once.

    `shift` moves the rectangle by a constant along each dimension. Runs are
    aligned with the origin, so the taps of a stencil share them.

    ```mlir
    %a = tile.load %A[%i, %k : i32, i32] axes [0, 1] masked [true, false]
         width 8 : !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
         -> tensor<128x64xbf16>
    ```
  }];
  let arguments = !con((ins Arg<Ein_TensorType, "", [MemRead]>:$tensor,
                            Variadic<Tile_Coordinate>:$origin),
                       Tile_AccessAttrs, Tile_CachingArg,
                       (ins OptionalAttr<DenseI64ArrayAttr>:$shift));
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = !strconcat(Tile_AccessFormat, Tile_CachingFormat) # [{
    (`shift` $shift^)? attr-dict `:` qualified(type($tensor)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_StoreOp : Tile_Op<"store"> {
  let summary = "writes a rectangle of a tensor, dropping what is outside";
  let arguments = !con((ins Tile_Tile:$value,
                            Arg<Ein_TensorType, "", [MemWrite]>:$tensor,
                            Variadic<Tile_Coordinate>:$origin),
                       Tile_AccessAttrs, Tile_CachingArg);
  let assemblyFormat = !strconcat("$value `,`", Tile_AccessFormat,
                                  Tile_CachingFormat, [{
    attr-dict `:` type($value) `->` qualified(type($tensor))
  }]);
  let hasVerifier = 1;
}

defvar Tile_IndirectArgs = !con(
    (ins Variadic<AnyTypeOf<[Tile_Coordinate, Tile_Tile]>>:$origin,
         Optional<Tile_Tile>:$mask, DenseI64ArrayAttr:$axes,
         DefaultValuedAttr<I64Attr, "1">:$width), Tile_CachingArg);
defvar Tile_IndirectFormat = !strconcat([{
  $tensor `[` ($origin^ `:` type($origin))? `]` `axes` $axes
  (`if` $mask^ `:` type($mask))? (`width` $width^)?
}], Tile_CachingFormat);

def Tile_GatherOp : Tile_Op<"gather", [AttrSizedOperandSegments]> {
  let summary = "reads a tensor at subscripts that are tiles";
  let description = [{
    It is a load whose origin may differ from element to element. Where the mask
    is false, or a subscript outside, the element is 0.

    ```mlir
    %rows = tile.gather %X[%ids, %f : tensor<8x1xi64>, i32] axes [-1, 1]
            width 4 : !ein.tensor<f32, rank = 2, unit = 1, align = 16>
            -> tensor<8x128xf32>
    ```
  }];
  let arguments = !con((ins Arg<Ein_TensorType, "", [MemRead]>:$tensor),
                       Tile_IndirectArgs);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = Tile_IndirectFormat # [{
    attr-dict `:` qualified(type($tensor)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_ScatterOp : Tile_Op<"scatter", [AttrSizedOperandSegments]> {
  let summary = "writes, or adds atomically, where a gather would read";
  let arguments = !con((ins Tile_Tile:$value,
                            Arg<Ein_TensorType, "", [MemWrite]>:$tensor),
                       Tile_IndirectArgs, (ins UnitAttr:$accumulate));
  let assemblyFormat = !strconcat("(`accumulate` $accumulate^)? $value `,`",
                                  Tile_IndirectFormat, [{
    attr-dict `:` type($value) `->` qualified(type($tensor))
  }]);
  let hasVerifier = 1;
}

def Tile_MapOp : Tile_Op<"map", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "runs a scalar body for each element";
  let description = [{
    The body takes the element's coordinates in the tile, and then one element
    of each input. It may hold any scalar code of the `ein` level, which is how
    whatever has no faster form is computed. Where the layout
    gives an element to several threads, only one of them writes memory.
  }];
  let arguments = (ins Variadic<Tile_Tile>:$inputs);
  let results = (outs Tile_Tile:$result);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    `(` $inputs `)` attr-dict `:` functional-type($inputs, $result) $bodyRegion
  }];
  let extraClassDeclaration = [{
    ::mlir::Block::BlockArgListType getCoordinates() {
      return getBody()->getArguments().take_front(getType().getRank());
    }
    ::mlir::Block::BlockArgListType getElements() {
      return getBody()->getArguments().drop_front(getType().getRank());
    }
  }];
  let hasRegionVerifier = 1;
}

def Tile_ReduceOp : Tile_Op<"reduce", [AttrSizedOperandSegments, Pure,
                                       SingleBlock]> {
  let summary = "merges a tuple of tiles into narrower ones";
  let description = [{
    The body merges two tuples of states, and must be commutative. An axis that
    keeps one element for each thread costs no communication, so a loop can
    carry such tiles, as `inits`, and leave the rest until it ends. With
    `cluster`, the tiles of all the blocks of a cluster are merged.

    ```mlir
    %sum = tile.reduce (%x) : (tensor<4x1024xf32>) -> tensor<4x1xf32> {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      tile.yield %c : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Tile_Tile>:$inputs, Variadic<Tile_Tile>:$inits,
                       UnitAttr:$cluster);
  let results = (outs Variadic<Tile_Tile>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    (`cluster` $cluster^)? ` ` `(` $inputs `)`
    (`init` ` ` `(` $inits^ `:` type($inits) `)`)? attr-dict `:`
    functional-type($inputs, $results) $bodyRegion
  }];
  let hasRegionVerifier = 1;
}

def Tile_ScanOp : Tile_Op<"scan", [AttrSizedOperandSegments, Pure, SingleBlock]> {
  let summary = "merges each element with all before it along an axis";
  let description = [{
    `inits` come before the first element, or after the last with `reverse`. The
    body is that of `tile.reduce`. If the axis crosses warps, each thread must
    be given the `totals` of all of them.
  }];
  let arguments = (ins Variadic<Tile_Tile>:$inputs, Variadic<Tile_Tile>:$inits,
                       Variadic<Tile_Tile>:$totals, I64Attr:$axis,
                       UnitAttr:$reverse);
  let results = (outs Variadic<Tile_Tile>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    (`reverse` $reverse^)? ` ` `(` $inputs `)` `along` $axis
    `init` ` ` `(` $inits `:` type($inits) `)`
    (`totals` ` ` `(` $totals^ `:` type($totals) `)`)? attr-dict `:`
    functional-type($inputs, $results) $bodyRegion
  }];
  let hasRegionVerifier = 1;
}

def Tile_ExtractOp : Tile_Op<"extract", [Pure, TypesMatchWith<
    "gives an element", "source", "result", "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "the only element that a thread holds of a tile";
  let description = [{
    Unless the tile has one element in all, threads get different values. A loop
    that such a value bounds diverges, and must not communicate.
  }];
  let arguments = (ins Tile_Tile:$source);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
  let hasVerifier = 1;
}

def Tile_PoisonOp : Tile_Op<"poison", [Pure]> {
  let summary = "a tile that will not be used";
  let description = [{
    Unlike `ub.poison` it is no constant, so it stays inside its launch.
  }];
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Tile_DotOp : Tile_Op<"dot", [AttrSizedOperandSegments, Pure, SingleBlock]> {
  let summary = "a contraction over any scalar step";
  let description = [{
    For each `k` in turn, element `[m, n]` of the accumulator becomes what the
    body gives for `[m, k]` of each left operand, `[k, n]` of each right operand,
    and that element. `product` marks a sum of products, to which operands of
    zeros add nothing, and `multiplicand` one that tensor cores can do.

    ```mlir
    %d = tile.dot (%a) (%b) %c : (tensor<64x8xf32>) (tensor<8x64xf32>)
         tensor<64x64xf32> {
    ^bb0(%x: f32, %y: f32, %least: f32):
      %path = arith.addf %x, %y : f32
      %next = arith.minimumf %least, %path : f32
      tile.yield %next : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Tile_Tile>:$lhs, Variadic<Tile_Tile>:$rhs,
                       Tile_Tile:$accumulator, UnitAttr:$product,
                       OptionalAttr<Tile_MultiplicandAttr>:$multiplicand);
  let results = (outs Tile_Tile:$result);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    (`product` $product^)? (`of` `` $multiplicand^)? ` ` `(` $lhs `)` ` ` `(` $rhs `)`
    $accumulator attr-dict `:` `(` type($lhs) `)` ` ` `(` type($rhs) `)`
    type($accumulator) `` custom<SameType>(ref(type($accumulator)), type($result))
    $bodyRegion
  }];
  let hasRegionVerifier = 1;
}

def Tile_MmaOp : Tile_Op<"mma", [Pure,
    AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "a sum of products on tensor cores";
  let description = [{
    WMMA fragments remember how they lay in memory, so with that instruction
    `rows` gives the axis along which each operand's rows ran.
  }];
  let arguments = (ins Tile_MmaAttr:$instruction,
                       Tile_MultiplicandAttr:$multiplicand, Tile_Tile:$lhs,
                       Tile_Tile:$rhs, Tile_Tile:$accumulator,
                       OptionalAttr<DenseI64ArrayAttr>:$rows);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    `` $instruction `of` `` $multiplicand $lhs `,` $rhs `,` $accumulator
    (`rows` $rows^)? attr-dict `:` type($lhs) `,` type($rhs) `,` type($accumulator)
  }];
  let hasVerifier = 1;
}

def Tile_ShareOp : Tile_Op<"share", [Pure, SameOperandsAndResultElementType]> {
  let summary = "changes a tile's layout by way of shared memory";
  let description = [{
    There the tile has rows along axis `rows`, arranged as `staging` says. With
    `cluster`, the source has one element along that axis, and the result has
    that of each block of the cluster.
  }];
  let arguments = (ins Tile_Tile:$source, Ein_StagingAttr:$staging,
                       I64Attr:$rows, OptionalAttr<I64Attr>:$cluster);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $source `as` $staging `rows` $rows (`cluster` $cluster^)? attr-dict `:`
    type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_ShuffleOp : Tile_Op<"shuffle", [Pure, SameOperandsAndResultShape,
                                         SameOperandsAndResultElementType]> {
  let summary = "changes a tile's layout within each warp";
  let description = [{
    The layouts differ only in lane bases that have traded places with register
    bases.
  }];
  let arguments = (ins Tile_Tile:$source);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let extraClassDeclaration = [{
    /// The (lane bit, register bit) pairs that are traded, if that is all.
    std::optional<::llvm::SmallVector<std::pair<unsigned, unsigned>>> getTrades();
  }];
  let hasVerifier = 1;
}

def Tile_YieldOp : Tile_Op<"yield", [Pure, ReturnLike, Terminator,
                                     ParentOneOf<["MapOp", "DotOp", "ReduceOp",
                                                  "ScanOp"]>]> {
  let summary = "ends a scalar body";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // HEDDLE_DIALECTS_TILE_TILEOPS_TD
