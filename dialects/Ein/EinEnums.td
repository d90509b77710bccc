//===- EinEnums.td - The choices in a schedule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_EINENUMS_TD
#define HEDDLE_DIALECTS_EIN_EINENUMS_TD

include "mlir/IR/EnumAttr.td"

class Ein_Enum<string name, string summary, list<string> cases>
    : I32Enum<name, summary, !foreach(i, !range(cases),
        I32EnumCase<!toupper(!substr(cases[i], 0, 1)) # !substr(cases[i], 1),
                    i, cases[i]>)> {
  let cppNamespace = "::heddle::ein";
}

def Ein_Mma : Ein_Enum<"Mma", "matrix instructions",
                       ["none", "wmma", "sync", "wgmma"]>;
def Ein_Copy : Ein_Enum<"Copy", "how tiles reach shared memory",
                        ["registers", "async", "tma"]>;
def Ein_Arrangement : Ein_Enum<"Arrangement", "a tile's order in shared memory",
                               ["none", "dense", "pad", "swizzle"]>;
// A `hoisted` temporary may be kept on chip, but is not computed at each read.
def Ein_Placement : Ein_Enum<"Placement", "where a `let` lives",
                             ["store", "inline", "hoisted"]>;

#endif // HEDDLE_DIALECTS_EIN_EINENUMS_TD
