//===- ExprImporter.h - Imports expressions -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_SOURCETOEIN_EXPRIMPORTER_H
#define HEDDLE_LIB_CONVERSION_SOURCETOEIN_EXPRIMPORTER_H

#include "Scalars.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace heddle::import {

using Predicate = llvm::function_ref<bool(const ast::Expr &)>;

/// Whether \p predicate holds of any part of \p expr, index bounds included.
bool contains(const ast::Kernel &kernel, const ast::Expr &expr,
              Predicate predicate);

/// Whether the host can evaluate \p expr.
bool dependsOnlyOnSizes(const ast::Kernel &kernel, const ast::Expr &expr);

/// Builds the values of expressions at a builder's insertion point.
class ExprImporter {
public:
  ExprImporter(ScalarBuilder &b, const ast::Kernel &kernel,
               mlir::StringAttr fileName)
      : sizes(kernel.signature.sizes.size()), tensors(kernel.tensors.size()),
        indices(kernel.indices.size()), b(b), kernel(kernel),
        fileName(fileName), locals(kernel.locals.size()) {}

  mlir::Location locate(ast::Location location) const;

  mlir::Value import(const ast::Expr &expr);
  llvm::SmallVector<mlir::Value> import(llvm::ArrayRef<const ast::Expr *> list);
  /// A dimension of a tensor, on the host.
  mlir::Value importExtent(const ast::Expr &expr);
  /// A bound of an index, on the host if that is possible.
  mlir::Value importBound(const ast::Expr &expr);
  /// The number of values that index \p number takes.
  mlir::Value importLength(unsigned number);

  /// What each number of the tree stands for.
  llvm::SmallVector<mlir::Value> sizes, tensors, indices;

private:
  using Lazy = llvm::function_ref<mlir::Value()>;
  using States = llvm::SmallVector<mlir::Value, 2>;

  /// What tells one kind of reduction from another.
  struct Monoid {
    States identity;
    llvm::function_ref<States(mlir::ValueRange, mlir::ValueRange)> merge;
  };

  mlir::Value importOnHost(const ast::Expr &expr);
  mlir::Value importLiteral(const ast::Expr &literal);
  mlir::Value importApply(const ast::Expr &expr);
  mlir::Value importRead(const ast::Expr &read);
  mlir::Value importPaddedRead(const ast::Expr &read);
  mlir::Value choose(mlir::Value condition, mlir::Type type, bool eagerly,
                     Lazy ifTrue, Lazy ifFalse);
  bool isHarmless(const ast::Expr &expr) const;

  // In Reductions.cpp.
  mlir::Value importReduce(const ast::Expr &expr);
  mlir::Value importMean(const ast::Expr &expr);
  mlir::Value importArgBest(const ast::Expr &expr);
  mlir::Value fold(llvm::ArrayRef<unsigned> over, ast::Op op,
                   mlir::Value identity, Lazy term);
  States reduce(llvm::ArrayRef<unsigned> over, const Monoid &monoid,
                llvm::function_ref<States()> term);
  size_t countIndependent(llvm::ArrayRef<unsigned> over) const;

  ScalarBuilder &b;
  const ast::Kernel &kernel;
  mlir::StringAttr fileName;
  llvm::SmallVector<mlir::Value> locals;
  /// By the expression's text.
  llvm::StringMap<mlir::Value> hostValues;
  /// The host's values that cannot be negative.
  llvm::DenseSet<mlir::Value> extents;
};

} // namespace heddle::import

#endif // HEDDLE_LIB_CONVERSION_SOURCETOEIN_EXPRIMPORTER_H
