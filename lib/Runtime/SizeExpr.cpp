//===- SizeExpr.cpp - Integers known at launch ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/SizeExpr.h"

#include "heddle/Runtime/Error.h"

#include <algorithm>
#include <cstdlib>

using namespace heddle;
using Kind = SizeExpr::Kind;

static int64_t floorMod(int64_t a, int64_t b) {
  // The hardware traps on the lowest integer over -1.
  if (b == 0 || b == -1)
    return 0;
  int64_t remainder = a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b
                                                      : remainder;
}

static int64_t floorDiv(int64_t a, int64_t b) {
  if (b == 0)
    return 0;
  if (b == -1)
    return static_cast<int64_t>(-static_cast<uint64_t>(a));
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static int64_t applyBinary(Kind kind, int64_t a, int64_t b) {
  auto bitsA = static_cast<uint64_t>(a);
  auto bitsB = static_cast<uint64_t>(b);
  switch (kind) {
  case Kind::Add:
    return static_cast<int64_t>(bitsA + bitsB);
  case Kind::Sub:
    return static_cast<int64_t>(bitsA - bitsB);
  case Kind::Mul:
    return static_cast<int64_t>(bitsA * bitsB);
  case Kind::FloorDiv:
    return floorDiv(a, b);
  case Kind::CeilDiv:
    return floorDiv(a, b) + (floorMod(a, b) != 0);
  case Kind::Mod:
    return floorMod(a, b);
  case Kind::Min:
    return std::min(a, b);
  case Kind::Max:
    return std::max(a, b);
  case Kind::BitAnd:
    return a & b;
  case Kind::BitOr:
    return a | b;
  case Kind::BitXor:
    return a ^ b;
  case Kind::ShiftLeft:
    return bitsB < 64 ? static_cast<int64_t>(bitsA << bitsB) : 0;
  case Kind::ShiftRight:
    return a >> std::min<uint64_t>(bitsB, 63);
  case Kind::Equal:
    return a == b;
  case Kind::Less:
    return a < b;
  case Kind::LessEqual:
    return a <= b;
  default:
    std::abort();
  }
}

int64_t SizeExpr::evaluate(const SizeEnvironment &environment) const {
  switch (kind) {
  case Kind::Constant:
    return value;
  case Kind::Size:
    return environment.sizes[value];
  case Kind::Stride:
    return environment.strides[value][dimension];
  case Kind::Processors:
    return environment.processors;
  case Kind::Select:
    return operands[operands[0].evaluate(environment) ? 1 : 2].evaluate(
        environment);
  default:
    return applyBinary(kind, operands[0].evaluate(environment),
                       operands[1].evaluate(environment));
  }
}

std::optional<int64_t>
SizeExpr::tryEvaluate(std::span<const std::optional<int64_t>> sizes) const {
  if (kind == Kind::Constant)
    return value;
  if (kind == Kind::Size)
    return sizes[value];
  if (operands.empty())
    return std::nullopt;
  std::optional<int64_t> first = operands[0].tryEvaluate(sizes);
  if (!first)
    return std::nullopt;
  if (kind == Kind::Select)
    return operands[*first ? 1 : 2].tryEvaluate(sizes);
  std::optional<int64_t> second = operands[1].tryEvaluate(sizes);
  if (!second)
    return std::nullopt;
  return applyBinary(kind, *first, *second);
}

namespace {
/// How an operator is written. A higher precedence binds tighter.
struct Spelling {
  static constexpr int comparison = 1;
  static constexpr int call = 8;

  const char *text;
  int precedence;
};
} // namespace

static Spelling spellingOf(Kind kind) {
  switch (kind) {
  case Kind::Equal:
    return {"==", Spelling::comparison};
  case Kind::Less:
    return {"<", Spelling::comparison};
  case Kind::LessEqual:
    return {"<=", Spelling::comparison};
  case Kind::BitOr:
    return {"|", 2};
  case Kind::BitXor:
    return {"^", 3};
  case Kind::BitAnd:
    return {"&", 4};
  case Kind::ShiftLeft:
    return {"<<", 5};
  case Kind::ShiftRight:
    return {">>", 5};
  case Kind::Add:
    return {"+", 6};
  case Kind::Sub:
    return {"-", 6};
  case Kind::Mul:
    return {"*", 7};
  case Kind::FloorDiv:
    return {"//", 7};
  case Kind::Mod:
    return {"%", 7};
  case Kind::CeilDiv:
    return {"ceildiv", Spelling::call};
  case Kind::Min:
    return {"min", Spelling::call};
  case Kind::Max:
    return {"max", Spelling::call};
  case Kind::Select:
    return {"where", Spelling::call};
  default:
    return {"", Spelling::call};
  }
}

std::string SizeExpr::toString(std::span<const std::string> sizeNames) const {
  if (kind == Kind::Constant)
    return std::to_string(value);
  if (kind == Kind::Size)
    return sizeNames[value];
  if (kind == Kind::Stride)
    return concat("stride(", value, ", ", dimension, ")");
  if (kind == Kind::Processors)
    return "processors";

  auto [text, precedence] = spellingOf(kind);
  if (precedence == Spelling::call) {
    std::string arguments;
    for (const SizeExpr &operand : operands)
      arguments +=
          concat(arguments.empty() ? "" : ", ", operand.toString(sizeNames));
    return concat(text, "(", arguments, ")");
  }
  auto print = [&](const SizeExpr &operand, int loosest) {
    std::string inner = operand.toString(sizeNames);
    return spellingOf(operand.kind).precedence < loosest
               ? concat("(", inner, ")")
               : inner;
  };
  // Operators group to the left, except comparisons, which do not chain.
  int left = precedence + (precedence == Spelling::comparison);
  return concat(print(operands[0], left), " ", text, " ",
                print(operands[1], precedence + 1));
}
