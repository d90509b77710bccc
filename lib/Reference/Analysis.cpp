//===- Analysis.cpp - Facts about a kernel's expressions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis.h"

#include "llvm/ADT/STLExtras.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using ast::Op;

void reference::unite(IndexSet &set, const IndexSet &other) {
  set.append(other);
  llvm::sort(set);
  set.erase(llvm::unique(set), set.end());
}

static bool isNarrow(ElementType type) {
  return type != ElementType::Bool && byteSizeOf(type) <= 2;
}

Analysis::Analysis(const ast::Kernel &kernel)
    : kernel(kernel), letValues(kernel.tensors.size()) {
  for (const ast::Statement &statement : kernel.statements) {
    for (unsigned index : statement.indices) {
      analyze(*kernel.indices[index].lower);
      analyze(*kernel.indices[index].upper);
    }
    for (const Expr *subscript : statement.subscripts)
      analyze(*subscript);
    analyze(*statement.value);
    if (statement.kind == ast::Statement::Kind::Let)
      letValues[statement.tensor] = statement.value;
  }
  // Users first, so that a `let` knows whether one of them narrows it.
  for (const ast::Statement &statement : llvm::reverse(kernel.statements))
    markNarrowed(*statement.value,
                 isNarrow(kernel.tensors[statement.tensor].type));
}

/// The expressions that \p expr is a multiple of.
llvm::SmallVector<const Expr *, 2> Analysis::factorsOf(const Expr &expr) const {
  switch (expr.kind) {
  case Expr::Kind::Read:
    if (letValues[expr.number])
      return {letValues[expr.number]};
    return {};
  case Expr::Kind::Local:
    return {kernel.locals[expr.number]};
  case Expr::Kind::Convert:
  case Expr::Kind::Bind:
    return {expr.operands.back()};
  case Expr::Kind::Apply:
    if (expr.op == Op::Mul || expr.op == Op::Where)
      return {expr.operands.end()[-2], expr.operands.back()};
    if (expr.op == Op::Div || expr.op == Op::Neg)
      return {expr.operands.front()};
    return {};
  default:
    return {};
  }
}

Analysis::Facts Analysis::analyze(const Expr &expr) {
  if (auto known = facts.find(&expr); known != facts.end())
    return known->second;

  Facts result;
  auto use = [&](const Expr *part) {
    if (part)
      unite(result.freeIndices, analyze(*part).freeIndices);
  };
  llvm::for_each(expr.operands, use);
  use(expr.padding);
  for (unsigned index : expr.indices) {
    use(kernel.indices[index].lower);
    use(kernel.indices[index].upper);
  }
  if (expr.kind == Expr::Kind::Local)
    use(kernel.locals[expr.number]);
  if (expr.kind == Expr::Kind::Index)
    result.freeIndices = {expr.number};
  llvm::erase_if(result.freeIndices, [&](unsigned index) {
    return llvm::is_contained(expr.indices, index);
  });

  ElementType stored = expr.kind == Expr::Kind::Read
                           ? kernel.tensors[expr.number].type
                           : expr.type;
  result.f8Factors = isFloat(stored) && byteSizeOf(stored) == 1;
  result.hasExpFactor = expr.kind == Expr::Kind::Apply &&
                        (expr.op == Op::Exp || expr.op == Op::Exp2);
  for (const Expr *factor : factorsOf(expr)) {
    Facts inner = analyze(*factor);
    result.f8Factors = std::min(result.f8Factors + inner.f8Factors, 2U);
    result.hasExpFactor |= inner.hasExpFactor;
  }
  return facts[&expr] = result;
}

void Analysis::markNarrowed(const Expr &expr, bool isNarrowed) {
  isNarrowed |= narrowed.contains(&expr) ||
                (expr.kind == Expr::Kind::Cast && isNarrow(expr.type));
  if (isNarrowed) {
    narrowed.insert(&expr);
    if (expr.kind == Expr::Kind::Local)
      narrowed.insert(kernel.locals[expr.number]);
    if (expr.kind == Expr::Kind::Read && letValues[expr.number])
      narrowed.insert(letValues[expr.number]);
  }
  // Last first, so that a Bind's uses come before its value.
  for (const Expr *operand : llvm::reverse(expr.operands))
    markNarrowed(*operand, isNarrowed);
  if (expr.padding)
    markNarrowed(*expr.padding, isNarrowed);
}

bool Analysis::mayRescale(const Expr &cast) const {
  bool isEligible = cast.kind == Expr::Kind::CastTf32 ||
                    cast.type == ElementType::BF16 ||
                    cast.type == ElementType::F16;
  return isEligible && facts.at(cast.operands[0]).hasExpFactor;
}
