//===- Sizes.h - Symbolic arithmetic on sizes and indices -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_SIZES_H
#define HEDDLE_LIB_FRONTEND_SIZES_H

#include "heddle/Frontend/AST.h"

#include <map>

namespace heddle::frontend::sizes {

// These simplify: sums are kept in one form, so that equal terms cancel, and a
// comparison that holds or fails for all sizes becomes a constant.
SizeExpr add(const SizeExpr &a, const SizeExpr &b);
SizeExpr sub(const SizeExpr &a, const SizeExpr &b);
SizeExpr mul(const SizeExpr &a, const SizeExpr &b);
SizeExpr floorDiv(const SizeExpr &a, const SizeExpr &b);
SizeExpr min(const SizeExpr &a, const SizeExpr &b);
SizeExpr max(const SizeExpr &a, const SizeExpr &b);
SizeExpr equal(const SizeExpr &a, const SizeExpr &b);
SizeExpr less(const SizeExpr &a, const SizeExpr &b);
SizeExpr lessEqual(const SizeExpr &a, const SizeExpr &b);
/// \p condition ? \p a : \p b.
SizeExpr select(const SizeExpr &condition, const SizeExpr &a,
                const SizeExpr &b);
SizeExpr both(const SizeExpr &a, const SizeExpr &b);

inline SizeExpr constant(int64_t value) { return SizeExpr::constant(value); }
std::optional<int64_t> constantOf(const SizeExpr &expr);

/// The language's operation for a kind that the functions here can make.
ast::Op opFor(SizeExpr::Kind kind);

/// A sum of multiples of indices and an offset, all of which may use sizes.
struct Affine {
  SizeExpr offset;
  /// By index number; none is the constant 0.
  std::map<unsigned, SizeExpr> factors;

  bool usesIndices() const { return !factors.empty(); }
  /// Adds \p scale times \p other.
  Affine &addScaled(const Affine &other, const SizeExpr &scale);
};

/// The most nodes that are read to find the form of one expression.
constexpr unsigned maxSymbolicNodes = 256;

/// Looks through `def`s' arguments and through `let`s of rank 0.
std::optional<Affine> affineOf(const ast::Expr &expr,
                               const ast::Kernel &kernel);
/// \p expr, if it is an integer or a condition that depends only on sizes.
std::optional<SizeExpr> sizeOf(const ast::Expr &expr,
                               const ast::Kernel &kernel);

} // namespace heddle::frontend::sizes

#endif // HEDDLE_LIB_FRONTEND_SIZES_H
