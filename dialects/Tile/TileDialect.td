//===- TileDialect.td - The tile dialect and its attributes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_TILE_TILEDIALECT_TD
#define HEDDLE_DIALECTS_TILE_TILEDIALECT_TD

include "Ein/EinSchedule.td"
include "Tile/TileEnums.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::heddle::tile";
  let summary = "One thread block's work, on tiles that are SSA values";
  let description = [{
    A tile is a builtin tensor of static shape. Its encoding, once a pass has
    chosen one, is the layout that spreads it over the block's threads.
    Coordinates are `i32` where that is known to be enough, else `i64`.

    The dialect leaves out shared memory, synchronisation and addresses: an
    access names a tensor and an origin, so that it can still become a load, a
    `cp.async` or a TMA copy. It has no broadcast op either: an operand may be
    *narrower* than a result. Along an axis, it then has one element in all, or
    one for each thread, which stands for the elements that this thread holds.
  }];
  let dependentDialects = ["::heddle::ein::EinDialect"];
  let useDefaultAttributePrinterParser = 1;
}

def Tile_LayoutAttr : AttrDef<Tile_Dialect, "Layout"> {
  let mnemonic = "layout";
  let summary = "a linear layout; see heddle/Layout/Layout.h";
  let description = [{
    ```mlir
    #tile.layout<[16, 8], register = [[0, 1], [8, 0]],
                 lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
    #tile.layout<[2, 4], offset = [[0, 1], [0, 2], [1, 0]], pad = [1, 4]>
    ```
    `pad = [1, 4]` is one element after every four.
  }];
  let parameters = (ins
      AttrParameter<"::heddle::Layout", "", "const ::heddle::Layout &">:$layout);
  let hasCustomAssemblyFormat = 1;
}

def Tile_MultiplicandAttr
    : EnumAttr<Tile_Dialect, Tile_Multiplicand, "multiplicand">;
def Tile_CachingAttr : EnumAttr<Tile_Dialect, Tile_Caching, "caching">;
def Tile_MmaAttr : EnumAttr<Tile_Dialect, Ein_Mma, "mma"> {
  let cppNamespace = "::heddle::tile";
}

def Tile_Tile : StaticShapeTensorOf<[AnySignlessInteger, AnyFloat]>;
def Tile_Coordinate : AnyTypeOf<[I32, I64]>;

// The attributes of a rectangular access to a tensor; see `tile.load`.
defvar Tile_AccessAttrs = (ins DenseI64ArrayAttr:$axes,
                               DenseBoolArrayAttr:$masked,
                               DefaultValuedAttr<I64Attr, "1">:$width);
defvar Tile_AccessFormat = [{
  $tensor `[` ($origin^ `:` type($origin))? `]` `axes` $axes `masked` $masked
  (`width` $width^)?
}];

#endif // HEDDLE_DIALECTS_TILE_TILEDIALECT_TD
