//===- Operators.h - Spelling and typing of each operation ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_OPERATORS_H
#define HEDDLE_LIB_FRONTEND_OPERATORS_H

#include "heddle/Frontend/AST.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace heddle::frontend {

/// How tightly an operator binds, loosest first.
enum class Precedence : uint8_t {
  Or,
  And,
  Not,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Negation,
  Call
};

inline Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

/// The operands that an operation takes, and the type that it gives.
enum class Typing : uint8_t {
  Arithmetic, ///< The common type, with `bool` as `i32`.
  Float,      ///< The same, but integers become `f32`.
  Rounding,   ///< `Arithmetic`, and nothing to do on integers.
  Bitwise,    ///< Integers; `bool` stays.
  Shift,      ///< Integers.
  Comparison, ///< `Arithmetic` operands, giving `bool`.
  Logical,    ///< Everything is `bool`.
  Choice,     ///< A `bool`, then the common type.
};

struct Operator {
  ast::Op op;
  llvm::StringRef name;
  unsigned arity;
  Typing typing;
  Precedence precedence = Precedence::Call;
};

llvm::ArrayRef<Operator> allOperators();
const Operator &operatorFor(ast::Op op);
const Operator *findInfix(llvm::StringRef name);
const Operator *findFunction(llvm::StringRef name);

/// In the order of ast::Reduction.
llvm::ArrayRef<llvm::StringRef> reductionNames();
std::optional<ast::Reduction> findReduction(llvm::StringRef name);

/// Whether the operands after the first are evaluated only on a condition.
inline bool isLazy(ast::Op op) {
  return op == ast::Op::Where || op == ast::Op::And || op == ast::Op::Or;
}

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_OPERATORS_H
