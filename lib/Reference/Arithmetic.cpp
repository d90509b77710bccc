//===- Arithmetic.cpp - Operators on plain numbers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "heddle/Frontend/Fold.h"

#include "llvm/Support/ErrorHandling.h"

using namespace heddle;
using ast::Op;

double reference::applyExactly(Op op, double a, double b) {
  return frontend::foldReals(op, a, b);
}

/// The result's low 64 bits, for operands of \p width bits.
static uint64_t applyModulo64(Op op, int64_t width, int64_t a, int64_t b) {
  auto x = uint64_t(a), y = uint64_t(b);
  auto roundsUp = [&] { return a % b != 0 && (a < 0) != (b < 0); };
  bool shiftsAllOut = b < 0 || b >= width;
  switch (op) {
  case Op::Neg:
    return -x;
  case Op::Abs:
    return a < 0 ? -x : x;
  case Op::Add:
    return x + y;
  case Op::Sub:
    return x - y;
  case Op::Mul:
    return x * y;
  case Op::FloorDiv:
    // The processor traps on dividing the lowest value by -1.
    return b == 0 || b == -1 ? x * y : a / b - roundsUp();
  case Op::Mod:
    return b == 0 || b == -1 ? 0 : a % b + (roundsUp() ? b : 0);
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::BitAnd:
    return x & y;
  case Op::BitOr:
    return x | y;
  case Op::BitXor:
    return x ^ y;
  case Op::ShiftLeft:
    return shiftsAllOut ? 0 : x << b;
  case Op::ShiftRight:
    return a >> (shiftsAllOut ? 63 : b);
  case Op::Not:
    return !a;
  default:
    llvm_unreachable("not an operator on integers");
  }
}

int64_t reference::applyExactly(Op op, ElementType type, int64_t a, int64_t b) {
  if (type == ElementType::I32)
    return int32_t(applyModulo64(op, 32, a, b));
  return int64_t(applyModulo64(op, 64, a, b));
}

bool reference::isComparison(Op op) {
  return op >= Op::Equal && op <= Op::GreaterEqual;
}

bool reference::isInexactFunction(Op op) {
  return (op >= Op::Exp && op <= Op::Cos) || op == Op::Div || op == Op::Pow;
}
