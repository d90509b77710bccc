//===- Analysis.h - Facts about a kernel's expressions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_ANALYSIS_H
#define HEDDLE_LIB_REFERENCE_ANALYSIS_H

#include "heddle/Frontend/AST.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace heddle::reference {

/// Numbers of Kernel::indices, sorted.
using IndexSet = llvm::SmallVector<unsigned, 4>;

void unite(IndexSet &set, const IndexSet &other);

/// What each expression depends on, and which liberties the language lets a
/// compiler take with it.
class Analysis {
public:
  explicit Analysis(const ast::Kernel &kernel);

  /// The indices that \p expr uses but does not bind.
  const IndexSet &freeIndices(const ast::Expr &expr) const {
    return facts.at(&expr).freeIndices;
  }
  /// Whether the value is next rounded to 16 bits or fewer.
  bool mayApproximate(const ast::Expr &expr) const {
    return narrowed.contains(&expr);
  }
  /// Whether a cast is of an exponential, which online softmax rescales.
  bool mayRescale(const ast::Expr &cast) const;
  bool isF8Product(const ast::Expr &expr) const {
    return facts.at(&expr).f8Factors >= 2;
  }

private:
  struct Facts {
    IndexSet freeIndices;
    unsigned f8Factors = 0;
    bool hasExpFactor = false;
  };

  Facts analyze(const ast::Expr &expr);
  llvm::SmallVector<const ast::Expr *, 2> factorsOf(const ast::Expr &) const;
  void markNarrowed(const ast::Expr &expr, bool isNarrowed);

  const ast::Kernel &kernel;
  /// The value of each `let`, by its tensor's number.
  std::vector<const ast::Expr *> letValues;
  llvm::DenseMap<const ast::Expr *, Facts> facts;
  llvm::DenseSet<const ast::Expr *> narrowed;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_ANALYSIS_H
