//===- Fold.cpp - Arithmetic on literals, in 64 bits ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Frontend/Fold.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

namespace heddle::frontend {

using ast::Op;

template <typename T>
static bool compare(Op op, T a, T b) {
  switch (op) {
  case Op::Equal:
    return a == b;
  case Op::NotEqual:
    return a != b;
  case Op::Less:
    return a < b;
  case Op::LessEqual:
    return a <= b;
  case Op::Greater:
    return a > b;
  case Op::GreaterEqual:
    return a >= b;
  default:
    llvm_unreachable("the operation does not take this type");
  }
}

static int64_t wrap(uint64_t bits) { return static_cast<int64_t>(bits); }

static int64_t floorDivide(int64_t a, int64_t b) {
  if (b == -1) // The lowest integer would trap.
    return foldIntegers(Op::Neg, a, 0);
  return b == 0 ? 0 : llvm::divideFloorSigned(a, b);
}

int64_t foldIntegers(Op op, int64_t a, int64_t b) {
  auto x = static_cast<uint64_t>(a);
  auto y = static_cast<uint64_t>(b);
  switch (op) {
  case Op::Neg:
    return wrap(-x);
  case Op::Abs:
    return a < 0 ? wrap(-x) : a;
  case Op::Add:
    return wrap(x + y);
  case Op::Sub:
    return wrap(x - y);
  case Op::Mul:
    return wrap(x * y);
  case Op::FloorDiv:
    return floorDivide(a, b);
  case Op::Mod:
    return b == 0 ? 0 : wrap(x - y * floorDivide(a, b));
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::BitAnd:
  case Op::And:
    return a & b;
  case Op::BitOr:
  case Op::Or:
    return a | b;
  case Op::BitXor:
    return a ^ b;
  case Op::Not:
    return a == 0;
  case Op::ShiftLeft:
    return y < 64 ? wrap(x << y) : 0;
  case Op::ShiftRight:
    return a >> std::min<uint64_t>(y, 63);
  default:
    return compare(op, a, b);
  }
}

static double floorModulo(double a, double b) {
  double remainder = std::fmod(a, b);
  if (remainder == 0)
    return std::copysign(0.0, b);
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/// Consistent with the remainder, which floor(a / b) is not: 1 // 0.1 is 9.
static double floorDivide(double a, double b) {
  if (b == 0)
    return a / b;
  double remainder = std::fmod(a, b);
  double quotient = std::round((a - remainder) / b);
  if (remainder != 0 && (remainder < 0) != (b < 0))
    quotient -= 1;
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

double foldReals(Op op, double a, double b) {
  switch (op) {
  case Op::Neg:
    return -a;
  case Op::Abs:
    return std::fabs(a);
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
  case Op::Pow:
    return std::pow(a, b);
  case Op::FloorDiv:
    return floorDivide(a, b);
  case Op::Mod:
    return floorModulo(a, b);
  case Op::Min:
    return std::isnan(b) ? b : std::min(a, b);
  case Op::Max:
    return std::isnan(b) ? b : std::max(a, b);
  default:
    return compare(op, a, b);
  }
}

} // namespace heddle::frontend
