//===- Arithmetic.cpp - Operators on plain numbers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "llvm/Support/ErrorHandling.h"

using namespace heddle;
using ast::Op;

/// The remainder with the divisor's sign.
static double floorMod(double a, double b) {
  double remainder = std::fmod(a, b);
  if (remainder == 0)
    return std::copysign(0.0, b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/// Agrees with floorMod, which the floor of a rounded quotient would not.
static double floorDivide(double a, double b) {
  if (b == 0)
    return a / b;
  double remainder = std::fmod(a, b);
  double quotient = std::nearbyint((a - remainder) / b);
  if (remainder != 0 && (remainder < 0) != (b < 0))
    quotient -= 1;
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

double reference::applyExactly(Op op, double a, double b) {
  switch (op) {
  case Op::Neg:
    return -a;
  case Op::Abs:
    return std::abs(a);
  case Op::Exp:
    return std::exp(a);
  case Op::Exp2:
    return std::exp2(a);
  case Op::Expm1:
    return std::expm1(a);
  case Op::Log:
    return std::log(a);
  case Op::Log2:
    return std::log2(a);
  case Op::Log1p:
    return std::log1p(a);
  case Op::Sqrt:
    return std::sqrt(a);
  case Op::Rsqrt:
    return 1 / std::sqrt(a);
  case Op::Tanh:
    return std::tanh(a);
  case Op::Erf:
    return std::erf(a);
  case Op::Erfc:
    return std::erfc(a);
  case Op::Sin:
    return std::sin(a);
  case Op::Cos:
    return std::cos(a);
  case Op::Floor:
    return std::floor(a);
  case Op::Ceil:
    return std::ceil(a);
  case Op::Round:
    return std::nearbyint(a);
  case Op::Add:
    return a + b;
  case Op::Sub:
    return a - b;
  case Op::Mul:
    return a * b;
  case Op::Div:
    return a / b;
  case Op::FloorDiv:
    return floorDivide(a, b);
  case Op::Mod:
    return floorMod(a, b);
  case Op::Min:
    return std::isnan(b) || b < a ? b : a;
  case Op::Max:
    return std::isnan(b) || b > a ? b : a;
  case Op::Pow:
    return std::pow(a, b);
  default:
    llvm_unreachable("not an operator on floats");
  }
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
