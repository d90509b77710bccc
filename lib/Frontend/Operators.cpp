//===- Operators.cpp - Spelling and typing of each operation --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operators.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {

using ast::Op;

static constexpr Operator operators[] = {
    {Op::Neg, "-", 1, Typing::Arithmetic, Precedence::Negation},
    {Op::Abs, "abs", 1, Typing::Arithmetic},
    {Op::Exp, "exp", 1, Typing::Float},
    {Op::Exp2, "exp2", 1, Typing::Float},
    {Op::Expm1, "expm1", 1, Typing::Float},
    {Op::Log, "log", 1, Typing::Float},
    {Op::Log2, "log2", 1, Typing::Float},
    {Op::Log1p, "log1p", 1, Typing::Float},
    {Op::Sqrt, "sqrt", 1, Typing::Float},
    {Op::Rsqrt, "rsqrt", 1, Typing::Float},
    {Op::Tanh, "tanh", 1, Typing::Float},
    {Op::Erf, "erf", 1, Typing::Float},
    {Op::Erfc, "erfc", 1, Typing::Float},
    {Op::Sin, "sin", 1, Typing::Float},
    {Op::Cos, "cos", 1, Typing::Float},
    {Op::Floor, "floor", 1, Typing::Rounding},
    {Op::Ceil, "ceil", 1, Typing::Rounding},
    {Op::Round, "round", 1, Typing::Rounding},
    {Op::Add, "+", 2, Typing::Arithmetic, Precedence::Sum},
    {Op::Sub, "-", 2, Typing::Arithmetic, Precedence::Sum},
    {Op::Mul, "*", 2, Typing::Arithmetic, Precedence::Product},
    {Op::FloorDiv, "//", 2, Typing::Arithmetic, Precedence::Product},
    {Op::Mod, "%", 2, Typing::Arithmetic, Precedence::Product},
    {Op::Min, "min", 2, Typing::Arithmetic},
    {Op::Max, "max", 2, Typing::Arithmetic},
    {Op::Div, "/", 2, Typing::Float, Precedence::Product},
    {Op::Pow, "pow", 2, Typing::Float},
    {Op::BitAnd, "&", 2, Typing::Bitwise, Precedence::BitAnd},
    {Op::BitOr, "|", 2, Typing::Bitwise, Precedence::BitOr},
    {Op::BitXor, "^", 2, Typing::Bitwise, Precedence::BitXor},
    {Op::ShiftLeft, "<<", 2, Typing::Shift, Precedence::Shift},
    {Op::ShiftRight, ">>", 2, Typing::Shift, Precedence::Shift},
    {Op::Equal, "==", 2, Typing::Comparison, Precedence::Comparison},
    {Op::NotEqual, "!=", 2, Typing::Comparison, Precedence::Comparison},
    {Op::Less, "<", 2, Typing::Comparison, Precedence::Comparison},
    {Op::LessEqual, "<=", 2, Typing::Comparison, Precedence::Comparison},
    {Op::Greater, ">", 2, Typing::Comparison, Precedence::Comparison},
    {Op::GreaterEqual, ">=", 2, Typing::Comparison, Precedence::Comparison},
    {Op::Not, "not", 1, Typing::Logical, Precedence::Not},
    {Op::And, "and", 2, Typing::Logical, Precedence::And},
    {Op::Or, "or", 2, Typing::Logical, Precedence::Or},
    {Op::Where, "where", 3, Typing::Choice},
};

static const Operator *
findOperator(llvm::function_ref<bool(const Operator &)> matches) {
  const Operator *found = llvm::find_if(operators, matches);
  return found == std::end(operators) ? nullptr : found;
}

llvm::ArrayRef<Operator> allOperators() { return operators; }

const Operator &operatorFor(Op op) {
  return *findOperator([&](const Operator &entry) { return entry.op == op; });
}

const Operator *findInfix(llvm::StringRef name) {
  return findOperator([&](const Operator &entry) {
    return entry.name == name && entry.arity == 2 &&
           entry.precedence != Precedence::Call;
  });
}

const Operator *findFunction(llvm::StringRef name) {
  return findOperator([&](const Operator &entry) {
    return entry.name == name && entry.precedence == Precedence::Call;
  });
}

llvm::ArrayRef<llvm::StringRef> reductionNames() {
  static constexpr llvm::StringRef names[] = {
      "sum", "prod", "max", "min", "mean", "any", "all", "argmax", "argmin"};
  return names;
}

std::optional<ast::Reduction> findReduction(llvm::StringRef name) {
  const llvm::StringRef *found = llvm::find(reductionNames(), name);
  if (found == reductionNames().end())
    return std::nullopt;
  return static_cast<ast::Reduction>(found - reductionNames().begin());
}

} // namespace heddle::frontend
