//===- EinDialect.td - The ein dialect and its types ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DIALECTS_EIN_EINDIALECT_TD
#define HEDDLE_DIALECTS_EIN_EINDIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Ein_Dialect : Dialect {
  let name = "ein";
  let cppNamespace = "::heddle::ein";
  let summary = "Whole tensors, defined by scalar bodies over named indices";
  let description = [{
    A kernel is a list of stages, each of which defines one tensor. Scalar
    arithmetic is `arith`, `math` and `scf`; indices and sizes are `i64`.

    The dialect leaves out everything about threads and memory spaces. It does
    not use `linalg`, whose indexing maps cannot say gathers, data-dependent
    ranges or nested reductions.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Ein_TensorType : TypeDef<Ein_Dialect, "Tensor"> {
  let mnemonic = "tensor";
  let summary = "a tensor in global memory";
  let description = [{
    `unit` is the dimension whose stride is 1, if one is known. `align` divides
    the address and every other stride, in bytes. `u8` and `bool` are stored as
    `i8`. The extents are operands of the op that defines the tensor.

    ```mlir
    !ein.tensor<bf16, rank = 2, unit = 1, align = 16>
    ```
  }];
  let parameters = (ins "::mlir::Type":$elementType, "unsigned":$rank,
                        OptionalParameter<"std::optional<unsigned>">:$unit,
                        "unsigned":$align);
  let assemblyFormat = "`<` $elementType `,` struct($rank, $unit, $align) `>`";
  let genVerifyDecl = 1;
}

#endif // HEDDLE_DIALECTS_EIN_EINDIALECT_TD
