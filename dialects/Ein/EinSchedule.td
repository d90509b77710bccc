//===- EinSchedule.td - The schedule attribute ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_EINSCHEDULE_TD
#define HEDDLE_DIALECTS_EIN_EINSCHEDULE_TD

include "Ein/EinDialect.td"
include "Ein/EinEnums.td"

def Ein_ExtentAttr : AttrDef<Ein_Dialect, "Extent"> {
  let mnemonic = "extent";
  let summary = "a number for each index of one name";
  let parameters = (ins StringRefParameter<>:$index, "int64_t":$value);
  let assemblyFormat = "`` $index `=` $value";
}

def Ein_StagingAttr : AttrDef<Ein_Dialect, "Staging"> {
  let mnemonic = "staging";
  let summary = "how one tensor's tiles lie in shared memory";
  let description = [{
    The arrangement `none` keeps the tensor out of shared memory. An empty name
    stands for every tensor that is not named. `padding` is in elements a row;
    0 under `pad` leaves the amount to the compiler. Rows run along the tensor's
    contiguous dimension, or across it if `transposed`.
  }];
  let parameters = (ins StringRefParameter<>:$tensor,
                        EnumParameter<Ein_Arrangement>:$arrangement,
                        DefaultValuedParameter<"int64_t", "0">:$padding,
                        DefaultValuedParameter<"bool", "false">:$transposed);
  let assemblyFormat = [{
    `` $tensor $arrangement (`by` $padding^)? (`transposed` `=` $transposed^)?
  }];
}

class Ein_List<string element>
    : OptionalArrayRefParameter<"::heddle::ein::" # element> {
  let printer = "printList($_printer, $_self)";
  let parser = "parseList<::heddle::ein::" # element # ">($_parser)";
}

def Ein_Switch : OptionalParameter<"std::optional<bool>"> {
  let printer = [{ $_printer << (*$_self ? "true" : "false") }];
}

def Ein_ScheduleAttr : AttrDef<Ein_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "how a stage is computed";
  let description = [{
    One field for each directive. On a kernel it holds what the user asked for,
    and may leave anything out. On a stage or a launch it is complete, and
    transforms only obey it; there, `tile` lists the axes of the block's tile in
    order, and then the indices of the contractions.

    ```mlir
    #ein.schedule<tile = ["i" = 128, "j" = 128, "k" = 32],
                  shared = ["A" pad by 8, "B" swizzle], prefetch = 3, mma = sync>
    ```
  }];
  let parameters = (ins
    Ein_List<"ExtentAttr">:$tile,
    Ein_List<"ExtentAttr">:$registers,
    Ein_List<"ExtentAttr">:$warps,
    Ein_List<"ExtentAttr">:$split,
    Ein_List<"StagingAttr">:$shared,
    OptionalParameter<"std::optional<int64_t>">:$vector,
    OptionalParameter<"std::optional<int64_t>">:$prefetch,
    Ein_Switch:$reorder,
    OptionalParameter<"std::optional<::heddle::ein::Mma>">:$mma,
    OptionalParameter<"std::optional<::heddle::ein::Copy>">:$copy,
    Ein_Switch:$persist,
    OptionalParameter<"std::optional<int64_t>">:$group,
    OptionalParameter<"std::optional<int64_t>">:$occupancy,
    Ein_Switch:$heuristic,
    OptionalParameter<"std::optional<int64_t>">:$cluster,
    Ein_Switch:$stream);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    /// The extent that \p extents gives to \p index, if any.
    static std::optional<int64_t> lookup(::llvm::ArrayRef<ExtentAttr> extents,
                                         ::llvm::StringRef index);
    /// The entry of `shared` that applies to \p tensor, or null.
    StagingAttr getStaging(::llvm::StringRef tensor) const;
  }];
}

#endif // HEDDLE_DIALECTS_EIN_EINSCHEDULE_TD
