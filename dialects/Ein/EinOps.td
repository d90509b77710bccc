//===- EinOps.td - The operations of the ein dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_EINOPS_TD
#define HEDDLE_DIALECTS_EIN_EINOPS_TD

include "Ein/EinSchedule.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Ein_Op<string mnemonic, list<Trait> traits = []>
    : Op<Ein_Dialect, mnemonic, traits>;

def Ein_Scalar : AnyTypeOf<[AnySignlessInteger, AnyFloat]>;

//===----------------------------------------------------------------------===//
// The host's side
//===----------------------------------------------------------------------===//

def Ein_KernelOp : Ein_Op<"kernel", [IsolatedFromAbove, NoTerminator,
                                     SingleBlock, NoRegionArguments]> {
  let summary = "one variant of a kernel";
  let description = [{
    The body runs on the host: it names the arguments, computes with sizes, and
    lists the stages in order. It stays through every level, as stages become
    launches.

    `request` is the user's schedule, and `directives` gives the location of
    each of its lines, by keys such as `prefetch`, `tile` or `shared A`. With
    `narrow`, every extent is below 2^30, and with `narrow_offsets` so is every
    offset into a parameter, in elements. `approximated` says that the accuracy
    of each function is settled.
  }];
  let arguments = (ins StrAttr:$name, StrAttr:$arch, UnitAttr:$narrow,
                       UnitAttr:$narrow_offsets, UnitAttr:$approximated,
                       OptionalAttr<Ein_ScheduleAttr>:$request,
                       OptionalAttr<DictionaryAttr>:$directives);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $name `for` $arch (`narrow` $narrow^)? (`request` qualified($request)^)?
    attr-dict-with-keyword $bodyRegion
  }];
  let extraClassDeclaration = [{
    /// Where the user wrote the directive \p key, else the kernel's location.
    ::mlir::Location locateDirective(const ::llvm::Twine &key);
  }];
}

// These have no `Pure` trait, so that they outlive their last use: a variant's
// guard is read back from them.
class Ein_NamedOp<string mnemonic> : Ein_Op<mnemonic,
    [HasParent<"KernelOp">, OpAsmOpInterface]> {
  let extraClassDeclaration = [{
    void getAsmResultNames(::mlir::OpAsmSetValueNameFn setName) {
      setName(getResult(), getName());
    }
  }];
}

def Ein_SizeOp : Ein_NamedOp<"size"> {
  let summary = "a size of the signature";
  let description = [{
    `multiple` divides it, it lies from `least` to `most`, and `hint` is a
    typical value. The uses of a size that is `exact` are constants instead.
  }];
  let arguments = (ins StrAttr:$name, DefaultValuedAttr<I64Attr, "1">:$multiple,
                       DefaultValuedAttr<I64Attr, "4096">:$hint,
                       OptionalAttr<I64Attr>:$exact,
                       OptionalAttr<I64Attr>:$most,
                       DefaultValuedAttr<I64Attr, "0">:$least);
  let results = (outs I64:$result);
  let assemblyFormat = "$name attr-dict";
}

def Ein_ScalarOp : Ein_NamedOp<"scalar"> {
  let summary = "a scalar parameter, in its stored type";
  let arguments = (ins StrAttr:$name);
  let results = (outs Ein_Scalar:$result);
  let assemblyFormat = "$name attr-dict `:` type($result)";
}

def Ein_TensorOp : Ein_NamedOp<"tensor"> {
  let summary = "a tensor parameter, or a temporary in the workspace";
  let description = [{
    A temporary is row-major and 16-byte aligned. `placement` is the user's
    `store` or `inline` directive for it, or the like from a pass. An input is
    `replaceable` if a result may have its very buffer.
  }];
  let arguments = (ins StrAttr:$name, Variadic<I64>:$extents,
                       UnitAttr:$temporary, UnitAttr:$replaceable,
                       OptionalAttr<EnumAttr<Ein_Dialect, Ein_Placement,
                                             "placement">>:$placement);
  let results = (outs Ein_TensorType:$result);
  let assemblyFormat = [{
    (`temporary` $temporary^)? $name `[` $extents `]` attr-dict `:`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Ein_StrideOp : Ein_Op<"stride", [Pure, HasParent<"KernelOp">]> {
  let summary = "a tensor's stride along one dimension, in elements";
  let arguments = (ins Ein_TensorType:$tensor, I64Attr:$dimension);
  let results = (outs I64:$result);
  let assemblyFormat =
      "$tensor `[` $dimension `]` attr-dict `:` qualified(type($tensor))";
  let hasVerifier = 1;
}

def Ein_ProcessorsOp : Ein_Op<"processors", [Pure, HasParent<"KernelOp">]> {
  let summary = "the number of the device's multiprocessors";
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Stages and their bodies
//===----------------------------------------------------------------------===//

def Ein_StageOp : Ein_Op<"stage", [HasParent<"KernelOp">, NoTerminator,
    SingleBlock, RecursiveMemoryEffects, OpAsmOpInterface]> {
  let summary = "runs a scalar body for every value of some indices";
  let description = [{
    Each index runs from 0 to its extent, which may be 0. The points run in any
    order. A stage that defines a tensor ends in one `ein.store` whose
    subscripts are its indices.

    The indices numbered in `swept` run along a *row*, and the others choose it.
    An op that uses no swept index runs once for each row, even an empty one,
    and before the row's elements are stored.

    ```mlir
    ein.stage "Y" ["i", "j"] to (%M, %N) {
    ^bb0(%i: i64, %j: i64):
      %x = ein.load %X[%j, %i] : !ein.tensor<f32, rank = 2, align = 4>
      ein.store %x, %Y[%i, %j] : !ein.tensor<f32, rank = 2, align = 4>
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, StrArrayAttr:$indices,
                       Variadic<I64>:$extents,
                       OptionalAttr<Ein_ScheduleAttr>:$schedule,
                       OptionalAttr<DenseI64ArrayAttr>:$swept);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $name $indices `to` ` ` `(` $extents `)` (`swept` $swept^)?
    (`schedule` qualified($schedule)^)? attr-dict-with-keyword $bodyRegion
  }];
  let extraClassDeclaration = [{
    ::llvm::StringRef getIndexName(unsigned number);
    bool isSwept(unsigned number);
    ::llvm::SmallVector<::mlir::Value> getSweptIndices();
    void getAsmBlockArgumentNames(::mlir::Region &region,
                                  ::mlir::OpAsmSetValueNameFn setName);
  }];
  let hasVerifier = 1;
}

def Ein_ReduceOp : Ein_Op<"reduce", [AttrSizedOperandSegments,
    RecursiveMemoryEffects, OpAsmOpInterface,
    AllTypesMatch<["inits", "results"]>]> {
  let summary = "merges a tuple of states over a box of indices";
  let description = [{
    `term` gives the states for one value of the indices, and `merge` combines
    two tuples of states, the earlier terms' first. `inits` is the identity of
    `merge`. A range with `upper <= lower` is empty. A range that depends on an
    earlier index is a nested reduction, and a finishing step, such as the
    division of `mean`, is ordinary arithmetic after the op. A reduction that is
    marked `scan` has the form that heddle/Analysis/Sweeps.h describes.

    ```mlir
    %sum = ein.reduce ["k"] from (%c0) to (%K) init (%zero : f32) term {
    ^bb0(%k: i64):
      %x = ein.load %X[%k] : !ein.tensor<f32, rank = 1, align = 4>
      ein.yield %x : f32
    } merge {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      ein.yield %c : f32
    } -> f32
    ```
  }];
  let arguments = (ins StrArrayAttr:$indices, Variadic<I64>:$lower,
                       Variadic<I64>:$upper, Variadic<Ein_Scalar>:$inits,
                       UnitAttr:$scan);
  let results = (outs Variadic<Ein_Scalar>:$results);
  let regions = (region SizedRegion<1>:$term, SizedRegion<1>:$merge);
  let assemblyFormat = [{
    (`scan` $scan^)? $indices `from` ` ` `(` $lower `)` `to` ` ` `(` $upper `)`
    `init` ` ` `(` $inits `:` type($inits) `)` attr-dict-with-keyword
    `term` $term `merge` $merge `->` type($results)
  }];
  let extraClassDeclaration = [{
    ::llvm::StringRef getIndexName(unsigned number);
    void getAsmBlockArgumentNames(::mlir::Region &region,
                                  ::mlir::OpAsmSetValueNameFn setName);
    /// The commutative op that is all of `merge`, if there is one state and
    /// such an op; else null.
    ::mlir::Operation *getCombiner();
    bool isFloatSum();
  }];
  let hasRegionVerifier = 1;
}

def Ein_PivotOp : Ein_Op<"pivot", [Pure, SameOperandsAndResultType,
                                   HasParent<"ReduceOp">]> {
  let summary = "a running maximum, against which an online reduction scales";
  let description = [{
    Any number from the operand up to the greatest operand of the reduction. The
    term yields it as its first state, and states that have the same first one
    merge by adding the others. So terms that share a pivot need no rescaling.
  }];
  let arguments = (ins AnyFloat:$operand);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$operand attr-dict `:` type($result)";
}

def Ein_YieldOp : Ein_Op<"yield", [Pure, ReturnLike, Terminator,
                                   HasParent<"ReduceOp">]> {
  let summary = "ends a region of a reduction";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

class Ein_ElementOf<string value> : OptionalTypesMatchWith<
    value # " has the tensor's element type", "tensor", value,
    "::llvm::cast<::heddle::ein::TensorType>($_self).getElementType()">;

def Ein_LoadOp : Ein_Op<"load", [AttrSizedOperandSegments,
    Ein_ElementOf<"result">, Ein_ElementOf<"padding">]> {
  let summary = "reads one element";
  let description = [{
    Subscripts are known to be inside the tensor, unless the load has `pad`,
    which gives that value outside, or is `checked`, which gives 0 outside and
    raises the fault flag.
  }];
  let arguments = (ins Arg<Ein_TensorType, "", [MemRead]>:$tensor,
                       Variadic<I64>:$subscripts,
                       Optional<Ein_Scalar>:$padding, UnitAttr:$checked);
  let results = (outs Ein_Scalar:$result);
  let assemblyFormat = [{
    (`checked` $checked^)? $tensor `[` $subscripts `]` (`pad` $padding^)?
    attr-dict `:` qualified(type($tensor))
  }];
  let hasVerifier = 1;
}

def Ein_StoreOp : Ein_Op<"store", [Ein_ElementOf<"value">]> {
  let summary = "writes one element, or adds to it atomically";
  let description = [{
    `accumulate` needs `f32`, `f64`, `i32` or `i64` elements. A `checked` store
    outside the tensor is dropped, and raises the fault flag.
  }];
  let arguments = (ins Ein_Scalar:$value,
                       Arg<Ein_TensorType, "", [MemWrite]>:$tensor,
                       Variadic<I64>:$subscripts, UnitAttr:$accumulate,
                       UnitAttr:$checked);
  let assemblyFormat = [{
    (`accumulate` $accumulate^)? (`checked` $checked^)? $value `,` $tensor
    `[` $subscripts `]` attr-dict `:` qualified(type($tensor))
  }];
  let hasVerifier = 1;
}

def Ein_FaultOp : Ein_Op<"fault", [MemoryEffects<[MemWrite]>]> {
  let summary = "raises the fault flag: a subscript was outside this tensor";
  let arguments = (ins Ein_TensorType:$tensor);
  let assemblyFormat = "$tensor attr-dict `:` qualified(type($tensor))";
}

//===----------------------------------------------------------------------===//
// Scalar operations that `arith` lacks
//===----------------------------------------------------------------------===//

class Ein_IntegerOp<string mnemonic, string text>
    : Ein_Op<mnemonic, [Pure, SameOperandsAndResultType]> {
  let summary = text;
  let arguments = (ins AnySignlessInteger:$lhs, AnySignlessInteger:$rhs);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
  let hasFolder = 1;
}

def Ein_FloorDivOp : Ein_IntegerOp<"floordiv", "`//`: floors, and is 0 for a zero divisor">;
def Ein_ModOp : Ein_IntegerOp<"mod", "`%`: has the divisor's sign, and is 0 for a zero divisor">;

def Ein_RoundTf32Op : Ein_Op<"round_tf32", [Pure]> {
  let summary = "keeps 10 fraction bits, rounded or truncated";
  let arguments = (ins F32:$operand);
  let results = (outs F32:$result);
  let assemblyFormat = "$operand attr-dict";
}

def Ein_SaturateOp : Ein_Op<"saturate", [Pure]> {
  let summary = "a cast of a float that saturates";
  let description = [{
    To an integer it truncates, and NaN gives 0. To an `f8` type it rounds to
    nearest even, and clamps to the largest finite value.
  }];
  let arguments = (ins AnyTypeOf<[F32, F64]>:$operand, UnitAttr:$isUnsigned);
  let results = (outs Ein_Scalar:$result);
  let assemblyFormat = [{
    (`unsigned` $isUnsigned^)? $operand attr-dict `:` type($operand) `to`
    type($result)
  }];
  let hasVerifier = 1;
}

#endif // HEDDLE_DIALECTS_EIN_EINOPS_TD
