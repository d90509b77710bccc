//===- Scalars.h - The language's casts and operators ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `bool` is `i1` in arithmetic and `i8` in memory.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_SOURCETOEIN_SCALARS_H
#define HEDDLE_LIB_CONVERSION_SOURCETOEIN_SCALARS_H

#include "Ein/ScalarBuilder.h"
#include "heddle/Frontend/AST.h"

namespace heddle::import {

using ein::ScalarBuilder;

mlir::Type valueTypeOf(mlir::Builder &b, ElementType type);
mlir::Type storedTypeOf(mlir::Builder &b, ElementType type);
mlir::Value fromStored(ScalarBuilder &b, mlir::Value value, ElementType type);
mlir::Value toStored(ScalarBuilder &b, mlir::Value value, ElementType type);

/// A cast or an implicit conversion. One of the types is a compute type.
mlir::Value convert(ScalarBuilder &b, mlir::Value value, ElementType from,
                    ElementType to);

/// Any \p op but `And`, `Or` and `Where`, which may skip an operand.
mlir::Value apply(ScalarBuilder &b, ast::Op op, mlir::ValueRange operands);

} // namespace heddle::import

#endif // HEDDLE_LIB_CONVERSION_SOURCETOEIN_SCALARS_H
