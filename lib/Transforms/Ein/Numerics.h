//===- Numerics.h - Arithmetic that GPUs lack -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_EIN_NUMERICS_H
#define HEDDLE_LIB_TRANSFORMS_EIN_NUMERICS_H

#include "Ein/ScalarBuilder.h"

namespace heddle::ein {

mlir::Value buildFloorDiv(ScalarBuilder &b, mlir::Value lhs, mlir::Value rhs);
mlir::Value buildMod(ScalarBuilder &b, mlir::Value lhs, mlir::Value rhs);

/// Truncates \p value towards zero and clamps it; NaN gives 0.
mlir::Value buildFloatToInteger(ScalarBuilder &b, mlir::Value value,
                                mlir::Type type, bool isUnsigned);
mlir::Value buildRoundTf32(ScalarBuilder &b, mlir::Value value);

inline bool isF8(mlir::Type type) {
  return mlir::isa<mlir::Float8E4M3FNType, mlir::Float8E5M2Type>(type);
}
mlir::Value buildFromF8(ScalarBuilder &b, mlir::Value value, mlir::Type type);
/// Rounds to nearest even. Overflow gives the largest finite value if
/// \p saturate, else infinity, or NaN in a type that has none.
mlir::Value buildToF8(ScalarBuilder &b, mlir::Value value, mlir::Type type,
                      bool saturate);

} // namespace heddle::ein

#endif // HEDDLE_LIB_TRANSFORMS_EIN_NUMERICS_H
