//===- Arithmetic.h - What the operators mean -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each operation on plain numbers, and on estimates. Nothing here is shared
// with the compiler, so that the two cannot agree on a mistake.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_ARITHMETIC_H
#define HEDDLE_LIB_REFERENCE_ARITHMETIC_H

#include "Value.h"
#include "heddle/Frontend/AST.h"
#include "heddle/Tensors/Elements.h"

namespace heddle::reference {

//===----------------------------------------------------------------------===//
// Plain numbers. An operator with one operand ignores the second.
//===----------------------------------------------------------------------===//

double applyExactly(ast::Op op, double a, double b);
int64_t applyExactly(ast::Op op, ElementType type, int64_t a, int64_t b);

bool isComparison(ast::Op op);
/// Whether a device may miss the correctly rounded result.
bool isInexactFunction(ast::Op op);

//===----------------------------------------------------------------------===//
// Estimates
//===----------------------------------------------------------------------===//

/// How closely a device must compute a float operation.
enum class Accuracy : uint8_t {
  Untracked, ///< No device is being checked, so estimates stay exact.
  Full,
  Approximate, ///< The hardware's approximations will do.
};

Real apply(ast::Op op, ElementType type, Accuracy accuracy, Real a, Real b);
Integer apply(ast::Op op, ElementType type, Integer a, Integer b);
/// Any operator but a choice, on operands of \p type.
Value apply(ast::Op op, ElementType type, Accuracy accuracy, Value a, Value b);

Value cast(ElementType from, ElementType to, Value x);

/// \p a, with its interval grown to hold that of \p b.
Value hull(ElementType type, Value a, Value b);
/// \p x, with an interval that allows everything.
Value forget(ElementType type, Value x);
/// Grows \p x by its rounding to f32. The unrounded values stay, as a fused
/// multiply-add would use them.
inline Real includingF32(Real x) {
  return {x.value, std::min<double>(x.low, float(x.low)),
          std::max<double>(x.high, float(x.high))};
}
/// Grows \p x by an error, and by the rounding to \p type that follows.
Real widen(ElementType type, Real x, double relative, double absolute);

/// The relative error of one truncation to \p type. That of `f64` is doubled,
/// since the reference errs as much as the device.
inline double unitError(ElementType type) {
  return type == ElementType::F64 ? 0x1p-51 : 0x1p-23;
}

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_ARITHMETIC_H
