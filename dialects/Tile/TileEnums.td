//===- TileEnums.td - The tile dialect's enumerations ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_TILE_TILEENUMS_TD
#define HEDDLE_DIALECTS_TILE_TILEENUMS_TD

include "mlir/IR/EnumAttr.td"

def Tile_Multiplicand : I32Enum<"Multiplicand", "what tensor cores multiply", [
    I32EnumCase<"F16", 0, "f16">, I32EnumCase<"BF16", 1, "bf16">,
    I32EnumCase<"TF32", 2, "tf32">, I32EnumCase<"S8", 3, "s8">,
    I32EnumCase<"U8", 4, "u8">]> {
  let cppNamespace = "::heddle::tile";
}

// `constant`: the launch does not change what is read. `stream`: nor is it
// needed again, so the caches should drop it first.
def Tile_Caching : I32Enum<"Caching", "what the caches may assume", [
    I32EnumCase<"Plain", 0, "plain">, I32EnumCase<"Constant", 1, "constant">,
    I32EnumCase<"Stream", 2, "stream">]> {
  let cppNamespace = "::heddle::tile";
}

#endif // HEDDLE_DIALECTS_TILE_TILEENUMS_TD
