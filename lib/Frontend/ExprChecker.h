//===- ExprChecker.h - From written expressions to checked ones -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_EXPRCHECKER_H
#define HEDDLE_LIB_FRONTEND_EXPRCHECKER_H

#include "Builder.h"
#include "Functions.h"
#include "Scope.h"

namespace heddle::frontend {

/// Resolves names and inlines `def`s in the expressions of one statement or
/// dimension. Indices without `in` are left without bounds.
class ExprChecker {
public:
  ExprChecker(ast::Kernel &kernel, Scope &scope, const Functions &functions,
              Diagnostics &diagnostics)
      : kernel(kernel), scope(scope), functions(functions),
        diagnostics(diagnostics), builder(kernel, diagnostics),
        firstIndex(kernel.indices.size()) {}
  ExprChecker(const ExprChecker &) = delete;
  ExprChecker &operator=(const ExprChecker &) = delete;
  /// Takes the statement's indices out of scope.
  ~ExprChecker();

  Value check(const syntax::Node &node);
  /// \p node, a `Name` or a `Subscript`, as an element of \p tensor.
  const ast::Expr *checkAccess(const syntax::Node &node, unsigned tensor);
  bool checkRank(const syntax::Node &node, unsigned tensor);
  /// Brings a `Name` or a `Range` into scope as an index.
  std::optional<unsigned> declareIndex(const syntax::Node &node);

  /// From now on, an unknown name is a new index, as it is in a scatter.
  /// \p listed are the indices that its `for` will declare.
  void allowImplicitIndices(ArrayRef<syntax::Node> listed) {
    listedIndices = listed;
  }
  ArrayRef<unsigned> implicitIndices() const { return implicit; }
  /// Arguments that a `def` ignored. Their indices need ranges all the same.
  ArrayRef<const ast::Expr *> discardedArguments() const { return discarded; }

private:
  /// A `def` that is being inlined.
  struct Frame {
    const Function &function;
    /// Of the call, in the user's file.
    Location location;
    SmallVector<std::pair<StringRef, Value>> names;
  };

  Value checkNode(const syntax::Node &node);
  Value checkName(const syntax::Node &node);
  Value checkUnknownName(const syntax::Node &node);
  Value checkCall(const syntax::Node &node);
  Value checkPad(const syntax::Node &node);
  Value checkReduction(const syntax::Node &node);
  SmallVector<Value> checkOperands(const syntax::Node &node);
  Value inlineCall(const Function &function, ArrayRef<Value> arguments,
                   Location location);
  Value exceedLimit(Location location, bool isDepth);
  Location locate(const syntax::Node &node) const;

  ast::Kernel &kernel;
  Scope &scope;
  const Functions &functions;
  Diagnostics &diagnostics;
  Builder builder;

  Frame *frame = nullptr;
  /// The call in the kernel that is being inlined, if any.
  std::optional<Location> outermostCall;
  unsigned firstIndex;
  SmallVector<StringRef> indexNames;
  std::optional<ArrayRef<syntax::Node>> listedIndices;
  SmallVector<unsigned> implicit;
  SmallVector<const ast::Expr *> discarded;

  unsigned depth = 0;
  unsigned steps = 0;
  bool overLimit = false;
};

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_EXPRCHECKER_H
