//===- Accesses.cpp - The reads of a statement, in context ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace heddle::frontend {
namespace {

using ast::Expr;

class AccessWalker {
public:
  AccessWalker(const ast::Kernel &kernel,
               llvm::function_ref<void(const Access &)> visit)
      : kernel(kernel), visit(visit) {}

  void walkUnder(ArrayRef<unsigned> inner, ArrayRef<const Expr *> roots) {
    for (unsigned number : inner) {
      walk(kernel.indices[number].lower);
      walk(kernel.indices[number].upper);
      indices.push_back(number);
    }
    for (const Expr *root : roots)
      walk(root);
    indices.pop_back_n(inner.size());
  }

private:
  void walk(const Expr *expr) {
    if (!expr)
      return;
    if (expr->kind == Expr::Kind::Apply && isLazy(expr->op))
      return walkLazy(*expr);
    if (expr->kind == Expr::Kind::Read)
      visit({*expr, indices, conditions, isGuarded});
    walkUnder(expr->indices, expr->operands);
    walk(expr->padding);
  }

  void walkLazy(const Expr &expr) {
    walk(expr.operands[0]);
    llvm::SaveAndRestore guarded(isGuarded, true);
    size_t outer = conditions.size();
    if (expr.op == ast::Op::Where)
      conditions.push_back(expr.operands[0]);
    for (const Expr *branch : llvm::drop_begin(expr.operands))
      walk(branch);
    conditions.truncate(outer);
  }

  const ast::Kernel &kernel;
  llvm::function_ref<void(const Access &)> visit;
  SmallVector<unsigned> indices;
  SmallVector<const Expr *> conditions;
  bool isGuarded = false;
};

} // namespace

void forEachAccess(const ast::Kernel &kernel, ArrayRef<unsigned> indices,
                   ArrayRef<const Expr *> roots,
                   llvm::function_ref<void(const Access &)> visit) {
  AccessWalker(kernel, visit).walkUnder(indices, roots);
}

} // namespace heddle::frontend
