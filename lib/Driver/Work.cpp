//===- Work.cpp - What a call must compute and move -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Work.h"

#include "heddle/Runtime/Call.h"

#include "llvm/ADT/BitVector.h"

#include <cmath>

using namespace heddle;
using ast::Expr;

double heddle::countBytes(const Signature &signature,
                          std::span<const int64_t> sizes) {
  double total = 0;
  for (const Parameter &parameter : signature.parameters) {
    if (parameter.role == Parameter::Role::Scalar)
      continue;
    auto bytes = static_cast<double>(byteSizeOf(parameter.type));
    for (int64_t extent : shapeOf(parameter, sizes))
      bytes *= static_cast<double>(extent);
    total += parameter.role == Parameter::Role::InOut ? 2 * bytes : bytes;
  }
  return total;
}

static const Expr &skipConversions(const Expr &expr) {
  bool converts = expr.kind == Expr::Kind::Convert ||
                  expr.kind == Expr::Kind::Cast ||
                  expr.kind == Expr::Kind::CastTf32;
  return converts ? skipConversions(*expr.operands[0]) : expr;
}

static bool isBinary(const Expr &expr) {
  return expr.kind == Expr::Kind::Apply && expr.operands.size() == 2;
}

namespace {
/// Counts in floating point, where NaN stands for an unknown number.
class OperationCounter {
public:
  OperationCounter(const ast::Kernel &kernel, std::span<const int64_t> sizes)
      : kernel(kernel), sizes(sizes), localIndices(kernel.locals.size()) {}

  /// Counts the reductions in \p expr, and gives the indices that it varies
  /// with.
  llvm::BitVector visit(const Expr &expr);

  double operations = 0;

private:
  double evaluate(const Expr &bound) const;
  void countReduction(const Expr &reduction, llvm::BitVector &indices);

  const ast::Kernel &kernel;
  std::span<const int64_t> sizes;
  std::vector<llvm::BitVector> localIndices;
};
} // namespace

double OperationCounter::evaluate(const Expr &bound) const {
  const Expr &expr = skipConversions(bound);
  if (expr.kind == Expr::Kind::Literal)
    return static_cast<double>(expr.integer);
  if (expr.kind == Expr::Kind::Size)
    return static_cast<double>(sizes[expr.number]);
  if (!isBinary(expr))
    return NAN;
  double a = evaluate(*expr.operands[0]), b = evaluate(*expr.operands[1]);
  switch (expr.op) {
  case ast::Op::Add:
    return a + b;
  case ast::Op::Sub:
    return a - b;
  case ast::Op::Mul:
    return a * b;
  case ast::Op::FloorDiv:
    return std::floor(a / b);
  default:
    return NAN;
  }
}

/// A reduction is counted once for each point that it varies with, since it
/// need not be repeated for the others.
void OperationCounter::countReduction(const Expr &reduction,
                                      llvm::BitVector &indices) {
  for (unsigned index : reduction.indices)
    indices.set(index);
  double count = isBinary(skipConversions(*reduction.operands[0])) ? 2 : 1;
  for (unsigned index : indices.set_bits())
    count *= std::fdim(evaluate(*kernel.indices[index].upper),
                       evaluate(*kernel.indices[index].lower));
  operations += count;
  for (unsigned index : reduction.indices)
    indices.reset(index);
}

llvm::BitVector OperationCounter::visit(const Expr &expr) {
  if (expr.kind == Expr::Kind::Bind) {
    localIndices[expr.number] = visit(*expr.operands[0]);
    return visit(*expr.operands[1]);
  }
  if (expr.kind == Expr::Kind::Local)
    return localIndices[expr.number];
  llvm::BitVector indices(kernel.indices.size());
  if (expr.kind == Expr::Kind::Index)
    indices.set(expr.number);
  for (const Expr *operand : expr.operands)
    indices |= visit(*operand);
  if (expr.kind == Expr::Kind::Reduce)
    countReduction(expr, indices);
  return indices;
}

std::optional<double> heddle::countOperations(const ast::Kernel &kernel,
                                              std::span<const int64_t> sizes) {
  OperationCounter counter(kernel, sizes);
  for (const ast::Statement &statement : kernel.statements)
    counter.visit(*statement.value);
  return std::isnormal(counter.operations) ? std::optional(counter.operations)
                                           : std::nullopt;
}
