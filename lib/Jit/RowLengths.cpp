//===- RowLengths.cpp - Sizes that are the lengths of rows ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/RowLengths.h"

#include <map>
#include <set>

using namespace heddle;
using ast::Expr;

namespace {
/// Numbers in Kernel::indices.
using Indices = std::set<unsigned>;

/// The free indices that a value varies with.
struct Variation {
  void add(const Variation &other) {
    whole.insert(other.whole.begin(), other.whole.end());
    reads.insert(other.reads.begin(), other.reads.end());
  }

  Indices whole;
  /// Those of each read of a parameter that goes into the value.
  std::set<Indices> reads;
};

class Finder {
public:
  explicit Finder(const ast::Kernel &kernel)
      : kernel(kernel), isRowLength(kernel.signature.sizes.size()) {}

  std::vector<bool> run();

private:
  const Variation &visit(const Expr *expr);
  Variation visitRange(unsigned index);
  Variation visitRead(const Expr &read);
  Variation visitReduction(const Expr &reduction);
  void markRange(unsigned index);
  void markSizes(const Expr *bound);

  const ast::Kernel &kernel;
  std::vector<bool> isRowLength;
  /// By the number of the tensor.
  std::map<unsigned, const ast::Statement *> lets;
  std::map<const Expr *, Variation> visited;
  std::set<const Expr *> marked;
};
} // namespace

/// \p variation, with each index of \p replacements replaced by its value.
static Variation substitute(const Variation &variation,
                            const std::map<unsigned, Indices> &replacements) {
  auto replace = [&](const Indices &indices) {
    Indices replaced;
    for (unsigned index : indices) {
      if (auto found = replacements.find(index); found != replacements.end())
        replaced.insert(found->second.begin(), found->second.end());
      else
        replaced.insert(index);
    }
    return replaced;
  };
  Variation result = {replace(variation.whole)};
  for (const Indices &read : variation.reads)
    result.reads.insert(replace(read));
  return result;
}

void Finder::markRange(unsigned index) {
  markSizes(kernel.indices[index].lower);
  markSizes(kernel.indices[index].upper);
}

void Finder::markSizes(const Expr *bound) {
  // No size limits a value that is read from memory.
  if (bound->kind == Expr::Kind::Read || !marked.insert(bound).second)
    return;
  if (bound->kind == Expr::Kind::Size)
    isRowLength[bound->number] = true;
  // A scan ends at another index, and so is as long as that one's range.
  if (bound->kind == Expr::Kind::Index)
    markRange(bound->number);
  for (const Expr *operand : bound->operands)
    markSizes(operand);
}

Variation Finder::visitRange(unsigned index) {
  Variation result = visit(kernel.indices[index].lower);
  result.add(visit(kernel.indices[index].upper));
  return result;
}

Variation Finder::visitRead(const Expr &read) {
  Variation result;
  for (const Expr *subscript : read.operands)
    result.add(visit(subscript));
  if (auto let = lets.find(read.number); let != lets.end()) {
    std::map<unsigned, Indices> subscripts;
    for (size_t d = 0; d < read.operands.size(); ++d)
      subscripts[let->second->indices[d]] = visit(read.operands[d]).whole;
    Variation value = substitute(visit(let->second->value), subscripts);
    // A `let` need not vary with all of its subscripts.
    result.whole.clear();
    result.add(value);
  } else {
    result.reads.insert(result.whole);
  }
  if (read.padding)
    result.add(visit(read.padding));
  return result;
}

Variation Finder::visitReduction(const Expr &reduction) {
  Variation result = visit(reduction.operands[0]);
  bool isBoundByMemory = result.reads.contains(result.whole);
  std::map<unsigned, Indices> bound;
  for (unsigned index : reduction.indices) {
    if (isBoundByMemory)
      markRange(index);
    result.add(visitRange(index));
    bound[index] = {};
  }
  return substitute(result, bound);
}

const Variation &Finder::visit(const Expr *expr) {
  if (auto found = visited.find(expr); found != visited.end())
    return found->second;
  Variation result;
  switch (expr->kind) {
  case Expr::Kind::Index:
    result.whole = {expr->number};
    break;
  case Expr::Kind::Read:
    result = visitRead(*expr);
    break;
  case Expr::Kind::Reduce:
    result = visitReduction(*expr);
    break;
  case Expr::Kind::Local:
    result = visit(kernel.locals[expr->number]);
    break;
  default:
    for (const Expr *operand : expr->operands)
      result.add(visit(operand));
  }
  return visited[expr] = std::move(result);
}

std::vector<bool> Finder::run() {
  // In order, so that a chain of `let`s does not deepen the recursion.
  for (const ast::Statement &statement : kernel.statements) {
    for (unsigned index : statement.indices)
      visitRange(index);
    for (const Expr *subscript : statement.subscripts)
      visit(subscript);
    visit(statement.value);
    if (statement.kind == ast::Statement::Kind::Let)
      lets[statement.tensor] = &statement;
  }
  return isRowLength;
}

std::vector<bool> heddle::findRowLengths(const ast::Kernel &kernel) {
  return Finder(kernel).run();
}
