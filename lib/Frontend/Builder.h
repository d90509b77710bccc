//===- Builder.h - Making well-typed expressions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_BUILDER_H
#define HEDDLE_LIB_FRONTEND_BUILDER_H

#include "Diagnostics.h"
#include "heddle/Frontend/AST.h"

namespace heddle::frontend {

/// A checked expression, or null after an error.
struct Value {
  Value(const ast::Expr *expr = nullptr, bool isUntyped = false)
      : expr(expr), isUntyped(isUntyped) {}
  Value(std::nullptr_t) : Value() {}
  explicit operator bool() const { return expr != nullptr; }

  const ast::Expr *expr;
  /// A number that is held in 64 bits until its use gives it a type.
  bool isUntyped;
};

/// The compute type in which \p values meet. Only `bool`s alone give `bool`.
ElementType commonType(ArrayRef<Value> values);
/// \p type, with `bool` as `i32`.
ElementType arithmeticType(ElementType type);

/// Applies the language's rules of types. Given a null value, a method gives
/// null without a further error.
class Builder {
public:
  Builder(ast::Kernel &kernel, Diagnostics &diagnostics)
      : kernel(kernel), diagnostics(diagnostics) {}

  ast::Expr *make(ast::Expr::Kind kind, ElementType type, Location location,
                  ArrayRef<const ast::Expr *> operands = {});
  /// A node that stands for a size, an index, a scalar or a local.
  const ast::Expr *reference(ast::Expr::Kind kind, ElementType type,
                             unsigned number, Location location);
  const ast::Expr *integer(int64_t value, ElementType type, Location location);
  const ast::Expr *real(double value, ElementType type, Location location);

  Value apply(ast::Op op, ArrayRef<Value> operands, Location location);
  const ast::Expr *cast(Value value, ElementType type, Location location);
  const ast::Expr *castTf32(Value value, Location location);
  const ast::Expr *read(unsigned tensor, ArrayRef<const ast::Expr *> subscripts,
                        Location location);
  const ast::Expr *pad(const ast::Expr &read, Value padding);
  const ast::Expr *reduce(ast::Reduction reduction, ArrayRef<unsigned> indices,
                          Value body, Location location);
  /// \p size as an `i64` expression.
  const ast::Expr *size(const SizeExpr &size, Location location);

  /// Converts implicitly to the compute type \p type.
  const ast::Expr *convert(Value value, ElementType type);
  /// \p value in its own compute type.
  const ast::Expr *settle(Value value);
  /// The same, but a number on its way to \p destination keeps its precision.
  const ast::Expr *settleFor(Value value, ElementType destination);
  /// \p value as `i64`. \p what is, for example, "a subscript".
  const ast::Expr *toIndex(Value value, StringRef what);

private:
  const ast::Expr *convertLiteral(const ast::Expr &literal, ElementType type);
  Value fold(ast::Op op, ArrayRef<Value> operands, ElementType type,
             Location location);
  const ast::Expr *emptyResult(ast::Reduction reduction, ElementType stored,
                               ElementType type, Location location);

  ast::Kernel &kernel;
  Diagnostics &diagnostics;
};

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_BUILDER_H
