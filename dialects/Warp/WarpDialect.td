//===- WarpDialect.td - The warp dialect and its types --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_WARP_WARPDIALECT_TD
#define HEDDLE_DIALECTS_WARP_WARPDIALECT_TD

include "Tile/TileDialect.td"

def Warp_Dialect : Dialect {
  let name = "warp";
  let cppNamespace = "::heddle::warp";
  let summary = "Shared memory, asynchronous work and synchronisation";
  let description = [{
    Its ops stand beside those of `tile`, which go on describing what is in
    registers. All shared tiles live in rings. A slot of a ring goes round

        acquire, fill, publish; wait, use, release

    and what those four steps cost (block barriers, `cp.async` groups or
    mbarriers) is decided last, so that passes move them without knowing.

    The dialect leaves out single threads: every op is executed by all the warps
    of its launch or role.
  }];
  let dependentDialects = ["::heddle::tile::TileDialect"];
  let useDefaultTypePrinterParser = 1;
}

class Warp_Type<string name, string typeMnemonic> : TypeDef<Warp_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Warp_BufferType : Warp_Type<"Buffer", "buffer"> {
  let summary = "a tile in shared memory";
  let parameters = (ins "::mlir::RankedTensorType":$tile);
  let assemblyFormat = "`<` $tile `>`";
  let extraClassDeclaration = [{
    const Layout &getLayout() const { return tile::layoutOf(getTile()); }
    int64_t getElementBytes() const { return tile::bytesOf(getTile()); }
    /// The width of the hardware's swizzle that the layout is, or 0.
    int64_t getSwizzleBytes() const;
    int64_t getBytes() const;
    int64_t getAlignment() const;
  }];
  let genVerifyDecl = 1;
}

def Warp_RingType : Warp_Type<"Ring", "ring"> {
  let summary = "stages of shared memory, each with the same buffers";
  let parameters = (ins "int64_t":$stages,
                        ArrayRefParameter<"BufferType">:$buffers);
  let assemblyFormat = "`<` $stages `of` $buffers `>`";
  let extraClassDeclaration = [{
    /// Where buffer \p number starts in its stage.
    int64_t getBufferOffset(unsigned number) const;
    int64_t getStageBytes() const;
    int64_t getAlignment() const;
  }];
  let genVerifyDecl = 1;
}

def Warp_MbarriersType : Warp_Type<"Mbarriers", "mbarriers"> {
  let summary = "one mbarrier for each stage of a ring";
  let parameters = (ins "int64_t":$stages);
  let assemblyFormat = "`<` $stages `>`";
}

def Warp_PendingType : Warp_Type<"Pending", "pending"> {
  let summary = "an accumulator that `wgmma` may still be writing";
  let description = [{
    Only `warp.wgmma` and `warp.wgmma_finish` take one, so IR that reads an
    accumulator too early does not verify.
  }];
  let parameters = (ins "::mlir::RankedTensorType":$tile);
  let assemblyFormat = "`<` $tile `>`";
}

#endif // HEDDLE_DIALECTS_WARP_WARPDIALECT_TD
