//===- Sizes.cpp - Symbolic arithmetic on sizes and indices ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sizes.h"
#include "heddle/Frontend/Fold.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

namespace heddle::frontend::sizes {

using ast::Expr;
using ast::Op;
using Kind = SizeExpr::Kind;

static constexpr std::pair<Kind, Op> counterparts[] = {
    {Kind::Add, Op::Add},
    {Kind::Sub, Op::Sub},
    {Kind::Mul, Op::Mul},
    {Kind::FloorDiv, Op::FloorDiv},
    {Kind::Mod, Op::Mod},
    {Kind::Min, Op::Min},
    {Kind::Max, Op::Max},
    {Kind::BitAnd, Op::BitAnd},
    {Kind::BitOr, Op::BitOr},
    {Kind::BitXor, Op::BitXor},
    {Kind::ShiftLeft, Op::ShiftLeft},
    {Kind::ShiftRight, Op::ShiftRight},
    {Kind::Equal, Op::Equal},
    {Kind::Less, Op::Less},
    {Kind::LessEqual, Op::LessEqual},
    {Kind::Select, Op::Where}};

Op opFor(Kind kind) {
  return llvm::find_if(counterparts,
                       [&](auto pair) { return pair.first == kind; })
      ->second;
}

static Kind kindFor(Op op) {
  return llvm::find_if(counterparts,
                       [&](auto pair) { return pair.second == op; })
      ->first;
}

std::optional<int64_t> constantOf(const SizeExpr &expr) {
  return expr.kind == Kind::Constant ? std::optional(expr.value) : std::nullopt;
}

/// Folds constants, and nothing else.
static SizeExpr binary(Kind kind, const SizeExpr &a, const SizeExpr &b) {
  if (constantOf(a) && constantOf(b))
    return constant(foldIntegers(opFor(kind), a.value, b.value));
  return SizeExpr::apply(kind, {a, b});
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

namespace {

/// A constant and literal multiples of terms that are not sums. Wrapping
/// arithmetic is a ring, so regrouping changes no value.
class Sum {
public:
  Sum &add(const SizeExpr &expr, int64_t scale) {
    auto times = [&](int64_t value) {
      return foldIntegers(Op::Mul, scale, value);
    };
    if (expr.kind == Kind::Constant)
      offset = foldIntegers(Op::Add, offset, times(expr.value));
    else if (expr.kind == Kind::Add || expr.kind == Kind::Sub)
      add(expr.operands[0], scale)
          .add(expr.operands[1], times(expr.kind == Kind::Add ? 1 : -1));
    else if (expr.kind == Kind::Mul && constantOf(expr.operands[0]))
      add(expr.operands[1], times(expr.operands[0].value));
    else
      addTerm(expr, scale);
    return *this;
  }

  SizeExpr toExpr() const {
    std::optional<SizeExpr> result;
    for (const auto &[term, scale] : terms)
      if (scale > 0)
        result = result ? binary(Kind::Add, *result, multiple(term, scale))
                        : multiple(term, scale);
    bool leadsWithOffset = !result;
    SizeExpr sum = result.value_or(constant(offset));
    for (const auto &[term, scale] : terms)
      if (scale < 0)
        sum = binary(Kind::Sub, sum,
                     multiple(term, foldIntegers(Op::Neg, scale, 0)));
    if (leadsWithOffset || offset == 0)
      return sum;
    return binary(offset > 0 ? Kind::Add : Kind::Sub, sum,
                  constant(foldIntegers(Op::Abs, offset, 0)));
  }

  /// Whether the sum is at least \p least for all sizes. Huge literals are not
  /// trusted, since they may have wrapped.
  bool isAtLeast(int64_t least) const {
    return offset >= least && llvm::isInt<48>(offset) &&
           llvm::all_of(terms, [](const auto &entry) {
             return llvm::isUInt<16>(entry.second) &&
                    isNonNegative(entry.first);
           });
  }

private:
  static bool isNonNegative(const SizeExpr &term) {
    return term.kind == Kind::Size ||
           (term.kind == Kind::Max && constantOf(term.operands[1]) >= 0);
  }

  static SizeExpr multiple(const SizeExpr &term, int64_t scale) {
    return scale == 1 ? term : binary(Kind::Mul, constant(scale), term);
  }

  void addTerm(const SizeExpr &term, int64_t scale) {
    auto *found = llvm::find_if(
        terms, [&](const auto &entry) { return entry.first == term; });
    if (found == terms.end())
      found = &terms.emplace_back(term, 0);
    found->second = foldIntegers(Op::Add, found->second, scale);
    if (found->second == 0)
      terms.erase(found);
  }

  int64_t offset = 0;
  llvm::SmallVector<std::pair<SizeExpr, int64_t>, 2> terms;
};

} // namespace

/// Whether \p a - \p b is at least \p least for all sizes.
static bool exceeds(const SizeExpr &a, const SizeExpr &b, int64_t least) {
  return !(constantOf(a) && constantOf(b)) &&
         Sum().add(a, 1).add(b, -1).isAtLeast(least);
}

SizeExpr add(const SizeExpr &a, const SizeExpr &b) {
  return Sum().add(a, 1).add(b, 1).toExpr();
}

SizeExpr sub(const SizeExpr &a, const SizeExpr &b) {
  return Sum().add(a, 1).add(b, -1).toExpr();
}

SizeExpr mul(const SizeExpr &a, const SizeExpr &b) {
  if (constantOf(a))
    return Sum().add(b, a.value).toExpr();
  return constantOf(b) ? mul(b, a) : binary(Kind::Mul, a, b);
}

SizeExpr floorDiv(const SizeExpr &a, const SizeExpr &b) {
  return binary(Kind::FloorDiv, a, b);
}

SizeExpr min(const SizeExpr &a, const SizeExpr &b) {
  return exceeds(b, a, 0) ? a : exceeds(a, b, 0) ? b : binary(Kind::Min, a, b);
}

SizeExpr max(const SizeExpr &a, const SizeExpr &b) {
  return exceeds(a, b, 0) ? a : exceeds(b, a, 0) ? b : binary(Kind::Max, a, b);
}

SizeExpr equal(const SizeExpr &a, const SizeExpr &b) {
  if (std::optional<int64_t> difference = constantOf(sub(a, b)))
    return constant(difference == 0);
  return exceeds(a, b, 1) || exceeds(b, a, 1) ? constant(0)
                                              : binary(Kind::Equal, a, b);
}

SizeExpr less(const SizeExpr &a, const SizeExpr &b) {
  return exceeds(b, a, 1)   ? constant(1)
         : exceeds(a, b, 0) ? constant(0)
                            : binary(Kind::Less, a, b);
}

SizeExpr lessEqual(const SizeExpr &a, const SizeExpr &b) {
  return exceeds(b, a, 0)   ? constant(1)
         : exceeds(a, b, 1) ? constant(0)
                            : binary(Kind::LessEqual, a, b);
}

SizeExpr select(const SizeExpr &condition, const SizeExpr &a,
                const SizeExpr &b) {
  if (constantOf(condition))
    return condition.value ? a : b;
  return a == b ? a : SizeExpr::apply(Kind::Select, {condition, a, b});
}

SizeExpr both(const SizeExpr &a, const SizeExpr &b) {
  return constantOf(b) == 1 || a == b ? a : select(a, b, constant(0));
}

//===----------------------------------------------------------------------===//
// From expressions
//===----------------------------------------------------------------------===//

Affine &Affine::addScaled(const Affine &other, const SizeExpr &scale) {
  offset = add(offset, mul(other.offset, scale));
  for (const auto &[index, factor] : other.factors) {
    factors[index] = add(factors[index], mul(factor, scale));
    if (constantOf(factors[index]) == 0)
      factors.erase(index);
  }
  return *this;
}

static SizeExpr negation(const SizeExpr &condition) {
  return binary(Kind::Equal, condition, constant(0));
}

/// An operation that is affine only in the absence of indices.
static SizeExpr applyToSizes(Op op, llvm::ArrayRef<Affine> operands) {
  const SizeExpr &a = operands.front().offset;
  const SizeExpr &b = operands.back().offset;
  switch (op) {
  case Op::Abs:
    return binary(Kind::Max, a, sub(constant(0), b));
  case Op::Not:
    return negation(a);
  case Op::NotEqual:
    return negation(binary(Kind::Equal, a, b));
  case Op::Greater:
    return binary(Kind::Less, b, a);
  case Op::GreaterEqual:
    return binary(Kind::LessEqual, b, a);
  case Op::And:
    return both(a, b);
  case Op::Or:
    return select(a, constant(1), b);
  case Op::Where:
    return select(a, operands[1].offset, b);
  default:
    return binary(kindFor(op), a, b);
  }
}

namespace {

class AffineReader {
public:
  explicit AffineReader(const ast::Kernel &kernel) : kernel(kernel) {}

  std::optional<Affine> read(const Expr &expr) {
    if (isFloat(expr.type) || ++visited > maxSymbolicNodes)
      return std::nullopt;
    switch (expr.kind) {
    case Expr::Kind::Literal:
      return Affine{constant(expr.integer)};
    case Expr::Kind::Size:
      return Affine{SizeExpr::size(expr.number)};
    case Expr::Kind::Index:
      return Affine{constant(0), {{expr.number, constant(1)}}};
    case Expr::Kind::Bind:
      return read(*expr.operands[1]);
    case Expr::Kind::Local:
      return read(*kernel.locals[expr.number]);
    case Expr::Kind::Read:
      return readLet(expr);
    case Expr::Kind::Convert:
      return readConversion(expr);
    case Expr::Kind::Cast:
      return expr.type == ElementType::I64 ? readConversion(expr)
                                           : std::nullopt;
    // Arithmetic in `i32` wraps at another point.
    case Expr::Kind::Apply:
      return expr.type == ElementType::I32 ? std::nullopt : readApply(expr);
    default:
      return std::nullopt;
    }
  }

private:
  std::optional<Affine> readLet(const Expr &expr) {
    if (expr.operands.empty())
      for (const ast::Statement &statement : kernel.statements)
        if (statement.tensor == expr.number &&
            statement.kind == ast::Statement::Kind::Let)
          return read(*statement.value);
    return std::nullopt;
  }

  std::optional<Affine> readConversion(const Expr &expr) {
    std::optional<Affine> operand = read(*expr.operands[0]);
    if (!operand || expr.type != ElementType::Bool)
      return operand;
    if (operand->usesIndices())
      return std::nullopt;
    return Affine{negation(negation(operand->offset))};
  }

  std::optional<Affine> readApply(const Expr &expr) {
    llvm::SmallVector<const Expr *> inputs(expr.operands.begin(),
                                           expr.operands.end());
    // The result holds this operand twice, so it counts twice.
    if (expr.op == Op::Abs)
      inputs.push_back(expr.operands[0]);
    llvm::SmallVector<Affine, 2> operands;
    for (const Expr *input : inputs) {
      std::optional<Affine> operand = read(*input);
      if (!operand)
        return std::nullopt;
      operands.push_back(std::move(*operand));
    }

    Affine &a = operands.front();
    Affine &b = operands.back();
    if (expr.op == Op::Neg)
      return Affine().addScaled(a, constant(-1));
    if (expr.op == Op::Add || expr.op == Op::Sub)
      return a.addScaled(b, constant(expr.op == Op::Add ? 1 : -1));
    if (expr.op == Op::Mul && !b.usesIndices())
      return Affine().addScaled(a, b.offset);
    if (expr.op == Op::Mul && !a.usesIndices())
      return Affine().addScaled(b, a.offset);
    if (llvm::any_of(operands, [](const Affine &operand) {
          return operand.usesIndices();
        }))
      return std::nullopt;
    return Affine{applyToSizes(expr.op, operands)};
  }

  const ast::Kernel &kernel;
  unsigned visited = 0;
};

} // namespace

std::optional<Affine> affineOf(const Expr &expr, const ast::Kernel &kernel) {
  return AffineReader(kernel).read(expr);
}

std::optional<SizeExpr> sizeOf(const Expr &expr, const ast::Kernel &kernel) {
  std::optional<Affine> affine = affineOf(expr, kernel);
  if (!affine || affine->usesIndices())
    return std::nullopt;
  return affine->offset;
}

} // namespace heddle::frontend::sizes
