//===- Builder.cpp - Making well-typed expressions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Builder.h"
#include "Operators.h"
#include "Sizes.h"
#include "heddle/Frontend/Fold.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace heddle::frontend {

using ast::Expr;
using ast::Op;
using ast::Reduction;
using Kind = Expr::Kind;
using enum ElementType;

static ElementType widerOf(ElementType a, ElementType b) {
  for (ElementType type : {F64, F32, I64, I32})
    if (a == type || b == type)
      return type;
  return Bool;
}

ElementType arithmeticType(ElementType type) { return widerOf(type, I32); }

ElementType commonType(ArrayRef<Value> values) {
  bool allUntyped =
      llvm::all_of(values, [](Value value) { return value.isUntyped; });
  ElementType common = allUntyped ? I64 : Bool;
  for (Value value : values) {
    ElementType type = value.expr->type;
    if (value.isUntyped)
      type = isFloat(type) ? F32 : I32;
    common = widerOf(common, ast::computeTypeOf(type));
  }
  return common;
}

/// The type that \p operands are converted to, a `where`'s condition aside.
static ElementType operandType(Typing typing, ArrayRef<Value> operands) {
  switch (typing) {
  case Typing::Logical:
    return Bool;
  case Typing::Choice:
    return commonType(operands.drop_front());
  case Typing::Bitwise:
    return commonType(operands);
  case Typing::Float:
    return widerOf(commonType(operands), F32);
  default:
    return arithmeticType(commonType(operands));
  }
}

static bool isFoldable(Value value) {
  return value.isUntyped ||
         (value.expr->kind == Kind::Literal && value.expr->type == Bool);
}

static void account(Expr &parent, const Expr &child) {
  parent.depth = std::max(parent.depth, child.depth + 1);
  parent.nodes = llvm::SaturatingAdd(parent.nodes, child.nodes);
}

Expr *Builder::make(Kind kind, ElementType type, Location location,
                    ArrayRef<const Expr *> operands) {
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  Expr &expr = *kernel.arena.emplace_back(
      std::make_unique<Expr>(Expr{kind, type, location, operands.vec()}));
  for (const Expr *operand : operands)
    account(expr, *operand);
  return &expr;
}

const Expr *Builder::reference(Kind kind, ElementType type, unsigned number,
                               Location location) {
  Expr *expr = make(kind, type, location);
  expr->number = number;
  return expr;
}

const Expr *Builder::integer(int64_t value, ElementType type,
                             Location location) {
  Expr *expr = make(Kind::Literal, type, location);
  expr->integer = value;
  return expr;
}

const Expr *Builder::real(double value, ElementType type, Location location) {
  Expr *expr = make(Kind::Literal, type, location);
  expr->real = value;
  return expr;
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

const Expr *Builder::convertLiteral(const Expr &literal, ElementType type) {
  double value = isFloat(literal.type) ? literal.real
                                       : static_cast<double>(literal.integer);
  if (type == Bool)
    return integer(value != 0, Bool, literal.location);
  if (type == F64)
    return real(value, F64, literal.location);
  if (type == F32) {
    float rounded = isFloat(literal.type) ? static_cast<float>(value)
                                          : static_cast<float>(literal.integer);
    if (std::isinf(rounded) == std::isinf(value) &&
        (rounded == 0) == (value == 0))
      return real(rounded, F32, literal.location);
  } else if (type == I64 || llvm::isInt<32>(literal.integer)) {
    return integer(literal.integer, type, literal.location);
  }
  return diagnostics.error(
      literal.location, Twine(toString(literal, kernel)) + " does not fit in " +
                            nameOf(type) + "; to compute in 64 bits, write " +
                            (type == F32 ? "f64" : "i64") + "(...) around it");
}

const Expr *Builder::convert(Value value, ElementType type) {
  const Expr *expr = value.expr;
  if (!expr || expr->type == type)
    return expr;
  if (expr->kind == Kind::Literal)
    return convertLiteral(*expr, type);
  ElementType own = ast::computeTypeOf(expr->type);
  if (own != expr->type && own != type)
    expr = make(Kind::Convert, own, expr->location, expr);
  return make(Kind::Convert, type, expr->location, expr);
}

const Expr *Builder::settle(Value value) {
  return value ? convert(value, commonType(value)) : nullptr;
}

const Expr *Builder::settleFor(Value value, ElementType destination) {
  return value.isUntyped && destination == F64 ? convert(value, F64)
                                               : settle(value);
}

const Expr *Builder::toIndex(Value value, StringRef what) {
  if (!value || !isFloat(value.expr->type))
    return convert(value, I64);
  bool isQuotient =
      value.expr->kind == Kind::Apply && value.expr->op == Op::Div;
  return diagnostics.error(
      value.expr->location,
      what + " must be an integer, not " + nameOf(commonType(value)) +
          (isQuotient ? "; '/' gives a float, and '//' an integer"
                      : "; i64(...) truncates a float"));
}

const Expr *Builder::cast(Value value, ElementType type, Location location) {
  return make(Kind::Cast, type, location, settleFor(value, type));
}

const Expr *Builder::castTf32(Value value, Location location) {
  if (value && commonType(value) == F64)
    value = cast(value, F32, location);
  return make(Kind::CastTf32, F32, location, convert(value, F32));
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

Value Builder::apply(Op op, ArrayRef<Value> operands, Location location) {
  if (!llvm::all_of(operands, [](Value value) { return bool(value); }))
    return nullptr;
  const Operator &info = operatorFor(op);
  ElementType type = operandType(info.typing, operands);
  if (isFloat(type) &&
      (info.typing == Typing::Bitwise || info.typing == Typing::Shift))
    return diagnostics.error(
        location,
        Twine(quote(info.name)) + " needs integers, not " + nameOf(type) +
            (op == Op::BitXor ? "; for a power, write pow(a, b)" : ""));
  if (info.typing == Typing::Rounding && !isFloat(type))
    return operands[0].isUntyped ? operands[0] : convert(operands[0], type);
  if (llvm::all_of(operands, isFoldable))
    return fold(op, operands, type, location);

  SmallVector<const Expr *> converted;
  for (Value operand : operands)
    converted.push_back(
        convert(operand, op == Op::Where && converted.empty() ? Bool : type));
  Expr *expr =
      make(Kind::Apply, info.typing == Typing::Comparison ? Bool : type,
           location, converted);
  if (expr)
    expr->op = op;
  return expr;
}

Value Builder::fold(Op op, ArrayRef<Value> operands, ElementType type,
                    Location location) {
  ElementType wide = isFloat(type) ? F64 : type == Bool ? Bool : I64;
  if (op == Op::Where) {
    Value chosen = operands[convert(operands[0], Bool)->integer ? 1 : 2];
    return {convert(chosen, wide), wide != Bool};
  }
  const Expr &a = *convert(operands.front(), wide);
  const Expr &b = *convert(operands.back(), wide);
  if (wide == Bool || operatorFor(op).typing == Typing::Comparison) {
    bool holds = wide == F64 ? foldReals(op, a.real, b.real) != 0
                             : foldIntegers(op, a.integer, b.integer) != 0;
    return integer(holds, Bool, location);
  }
  return {wide == F64
              ? real(foldReals(op, a.real, b.real), F64, location)
              : integer(foldIntegers(op, a.integer, b.integer), I64, location),
          true};
}

const Expr *Builder::read(unsigned tensor, ArrayRef<const Expr *> subscripts,
                          Location location) {
  Expr *expr =
      make(Kind::Read, kernel.tensors[tensor].type, location, subscripts);
  if (expr)
    expr->number = tensor;
  return expr;
}

const Expr *Builder::pad(const Expr &read, Value padding) {
  if (!padding)
    return nullptr;
  ElementType type = commonType({&read, padding});
  const Expr *converted = convert(padding, type);
  if (!converted)
    return nullptr;
  Expr *expr = make(Kind::Read, type, read.location, read.operands);
  expr->number = read.number;
  expr->bounds = ast::Bounds::Padded;
  expr->padding = converted;
  account(*expr, *converted);
  return expr;
}

const Expr *Builder::size(const SizeExpr &size, Location location) {
  if (size.kind == SizeExpr::Kind::Constant)
    return integer(size.value, I64, location);
  if (size.kind == SizeExpr::Kind::Size)
    return reference(Kind::Size, I64, size.value, location);
  SmallVector<Value> operands;
  for (const SizeExpr &operand : size.operands)
    operands.push_back(this->size(operand, location));
  return convert(apply(sizes::opFor(size.kind), operands, location), I64);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static std::pair<int64_t, int64_t> limitsOf(ElementType type) {
  if (type == Bool)
    return {0, 1};
  if (type == U8)
    return {0, UINT8_MAX};
  int64_t bits = 8 * byteSizeOf(type);
  return {llvm::minIntN(bits), llvm::maxIntN(bits)};
}

const Expr *Builder::emptyResult(Reduction reduction, ElementType stored,
                                 ElementType type, Location location) {
  auto number = [&](int64_t value) {
    return convert(integer(value, I64, location), type);
  };
  switch (reduction) {
  case Reduction::Sum:
  case Reduction::Any:
    return number(0);
  case Reduction::Prod:
  case Reduction::All:
    return number(1);
  case Reduction::ArgMax:
  case Reduction::ArgMin:
    return number(-1);
  case Reduction::Mean:
    return real(NAN, type, location);
  // The stored type's limits, so that the result survives a cast back to it.
  case Reduction::Max:
    return isFloat(type) ? real(-INFINITY, type, location)
                         : number(limitsOf(stored).first);
  case Reduction::Min:
    return isFloat(type) ? real(INFINITY, type, location)
                         : number(limitsOf(stored).second);
  }
  llvm_unreachable("unknown reduction");
}

const Expr *Builder::reduce(Reduction reduction, ArrayRef<unsigned> indices,
                            Value body, Location location) {
  if (!body)
    return nullptr;
  Typing typing = reduction == Reduction::Any || reduction == Reduction::All
                      ? Typing::Logical
                  : reduction == Reduction::Mean ? Typing::Float
                                                 : Typing::Arithmetic;
  ElementType bodyType = operandType(typing, body);
  bool givesIndex =
      reduction == Reduction::ArgMax || reduction == Reduction::ArgMin;
  if (givesIndex && indices.size() != 1)
    return diagnostics.error(location, quote(nameOf(reduction)) +
                                           " takes one index, not " +
                                           Twine(indices.size()));
  Expr *expr = make(Kind::Reduce, givesIndex ? I64 : bodyType, location,
                    convert(body, bodyType));
  if (!expr)
    return nullptr;
  expr->reduction = reduction;
  expr->indices = indices.vec();
  expr->empty = emptyResult(reduction, body.expr->type, expr->type, location);
  for (unsigned number : indices)
    for (const Expr *bound :
         {kernel.indices[number].lower, kernel.indices[number].upper})
      if (bound)
        account(*expr, *bound);
  return expr;
}

} // namespace heddle::frontend
