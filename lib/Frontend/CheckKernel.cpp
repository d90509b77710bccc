//===- CheckKernel.cpp - Signatures and statements ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "Checks.h"
#include "ExprChecker.h"
#include "Ranges.h"
#include "Requirements.h"
#include "Sizes.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace heddle::frontend {
namespace {

using ast::Expr;
using syntax::Node;
using Role = ast::Tensor::Role;
using Kind = ast::Statement::Kind;

/// The most dimensions of a tensor, and the most indices of a statement.
constexpr size_t maxRank = 32;

void collectSizes(const SizeExpr &expr, std::set<int64_t> &numbers) {
  if (expr.kind == SizeExpr::Kind::Size)
    numbers.insert(expr.value);
  for (const SizeExpr &operand : expr.operands)
    collectSizes(operand, numbers);
}

class KernelChecker {
public:
  KernelChecker(const syntax::Kernel &source, const Functions &functions,
                Diagnostics &diagnostics)
      : source(source), functions(functions), diagnostics(diagnostics),
        scope(kernel, diagnostics), builder(kernel, diagnostics) {}

  ast::Kernel run() {
    kernel.signature.name = kernel.name = source.name.text;
    kernel.location = source.name.location;
    if (checkSignature())
      checkBody();
    return std::move(kernel);
  }

private:
  bool checkSignature();
  void declareSizes(const Node &node);
  bool checkDimension(const Node &node, ast::Tensor &tensor);
  std::optional<SizeExpr> requireSize(const Expr *expr, const Twine &what);

  void checkBody();
  void checkRequire(const syntax::Statement &statement);
  bool checkLet(const syntax::Statement &statement);
  bool addLetExtent(const Node &declaration, ast::Index &index,
                    ast::Tensor &tensor);
  void checkStore(const syntax::Statement &statement);
  std::optional<unsigned> findTarget(const Node &target);
  void checkDefinition(const syntax::Statement &statement, unsigned tensor);
  void checkUpdate(const syntax::Statement &statement, unsigned tensor);
  const Expr *checkUpdateValue(Value value, Kind kind, ElementType stored);
  bool declareIndices(ArrayRef<Node> declarations, ExprChecker &checker,
                      OpenStatement &open);
  bool refuseFor(const syntax::Statement &statement);
  std::optional<ast::Statement> close(OpenStatement &open,
                                      const ExprChecker &checker, Kind kind,
                                      Location location);

  ExprChecker newChecker() { return {kernel, scope, functions, diagnostics}; }
  OpenStatement openStatement() {
    firstNode = kernel.arena.size();
    return {static_cast<unsigned>(kernel.indices.size())};
  }

  bool fail(Location location, const Twine &message) {
    diagnostics.error(location, message);
    return false;
  }

  const syntax::Kernel &source;
  const Functions &functions;
  Diagnostics &diagnostics;
  ast::Kernel kernel;
  Scope scope;
  Builder builder;
  /// Where each result and `inout` is written.
  llvm::DenseMap<unsigned, Location> written;
  /// Where the current statement's nodes start in the arena.
  size_t firstNode = 0;
};

} // namespace

//===----------------------------------------------------------------------===//
// The signature
//===----------------------------------------------------------------------===//

bool KernelChecker::checkSignature() {
  size_t errors = diagnostics.errorCount();
  for (const syntax::Parameter &parameter : source.parameters) {
    scope.declare(parameter.name.text,
                  {parameter.role == Role::Result ? Symbol::Kind::Pending
                                                  : Symbol::Kind::Tensor,
                   static_cast<unsigned>(kernel.tensors.size()),
                   parameter.name.location});
    kernel.tensors.push_back({parameter.name.text.str(),
                              parameter.name.location, parameter.role,
                              parameter.type});
    if (parameter.shape.size() > maxRank)
      fail(parameter.name.location,
           "a tensor has at most " + counted(maxRank, "dimension"));
  }
  for (const syntax::Parameter &parameter : source.parameters)
    for (const Node &dimension : parameter.shape)
      declareSizes(dimension);
  if (diagnostics.errorCount() != errors)
    return false;

  // Indexed by ast::Tensor::Role.
  constexpr Parameter::Role roles[] = {
      Parameter::Role::Input, Parameter::Role::Scalar, Parameter::Role::InOut,
      Parameter::Role::Result};
  bool isValid = true;
  for (auto [parameter, tensor] :
       llvm::zip_equal(source.parameters, kernel.tensors)) {
    for (const Node &dimension : parameter.shape)
      isValid &= checkDimension(dimension, tensor);
    kernel.signature.parameters.push_back({tensor.name,
                                           roles[static_cast<int>(tensor.role)],
                                           tensor.type, tensor.shape});
  }
  return isValid;
}

void KernelChecker::declareSizes(const Node &node) {
  if (node.kind == Node::Kind::Subscript || node.kind == Node::Kind::Reduce) {
    fail(node.location, "a dimension may use only literals and sizes");
    return;
  }
  for (const Node &operand : node.operands)
    declareSizes(operand);
  if (node.kind != Node::Kind::Name)
    return;
  const Symbol *symbol = scope.find(node.name);
  if (!symbol) {
    scope.declare(node.name,
                  {Symbol::Kind::Size,
                   static_cast<unsigned>(kernel.signature.sizes.size()),
                   node.location});
    kernel.signature.sizes.push_back(node.name.str());
  } else if (symbol->kind != Symbol::Kind::Size) {
    fail(node.location, quote(node.name) + " is already " +
                            scope.describe(*symbol) +
                            ", so it cannot be a size");
    diagnostics.note(symbol->location, "it is declared here");
  }
}

bool KernelChecker::checkDimension(const Node &node, ast::Tensor &tensor) {
  std::optional<SizeExpr> size = requireSize(
      builder.toIndex(newChecker().check(node), "a dimension"), "a dimension");
  if (!size)
    return false;
  if (sizes::constantOf(*size).value_or(0) < 0)
    return fail(node.location,
                "a dimension cannot be negative, but this one is " +
                    Twine(size->value));
  tensor.shape.push_back(*size);
  tensor.extents.push_back(builder.size(*size, node.location));
  return true;
}

std::optional<SizeExpr> KernelChecker::requireSize(const Expr *expr,
                                                   const Twine &what) {
  if (!expr)
    return std::nullopt;
  std::optional<SizeExpr> size = sizes::sizeOf(*expr, kernel);
  if (!size)
    fail(expr->location, what +
                             " must be known before launch, so it may use only "
                             "sizes and integer literals (at most " +
                             Twine(sizes::maxSymbolicNodes) +
                             " operators and operands)");
  return size;
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

void KernelChecker::checkBody() {
  size_t errors = diagnostics.errorCount();
  for (const syntax::Statement &statement : source.statements)
    if (statement.kind == syntax::Statement::Kind::Let)
      scope.lets.try_emplace(statement.target.name, statement.target.location);

  for (const syntax::Statement &statement : source.statements) {
    if (diagnostics.isFull())
      return;
    const Node &target = statement.target;
    if (statement.kind == syntax::Statement::Kind::Require)
      checkRequire(statement);
    else if (statement.kind != syntax::Statement::Kind::Let)
      checkStore(statement);
    else if (checkLet(statement))
      scope.declare(target.name,
                    {Symbol::Kind::Tensor, kernel.statements.back().tensor,
                     target.location});
    else
      scope.declare(target.name, {Symbol::Kind::Broken, 0, target.location});
  }
  // A misspelt target is one mistake, not two.
  if (diagnostics.errorCount() != errors)
    return;

  for (auto [number, tensor] : llvm::enumerate(kernel.tensors)) {
    if (tensor.role == Role::Result && !written.contains(number))
      fail(tensor.location,
           "the result " + quote(tensor.name) + " is never defined");
    if (tensor.role == Role::InOut && !written.contains(number))
      fail(tensor.location,
           quote(tensor.name) +
               " is never updated; update it, or drop 'inout'");
  }
  if (written.empty() && diagnostics.errorCount() == errors)
    fail(kernel.location,
         "the kernel " + quote(kernel.name) + " has no result and no 'inout'");
}

void KernelChecker::checkRequire(const syntax::Statement &statement) {
  size_t indices = kernel.indices.size();
  const Expr *expr =
      builder.convert(newChecker().check(statement.value), ElementType::Bool);
  if (expr && kernel.indices.size() != indices) {
    fail(kernel.indices[indices].location,
         "'require' takes a condition on sizes, with no reduction");
    return;
  }
  std::optional<SizeExpr> condition =
      requireSize(expr, "the condition of 'require'");
  if (!condition)
    return;
  Requirement requirement{*condition,
                          "the kernel requires " + toString(*expr, kernel)};
  std::set<int64_t> numbers;
  collectSizes(*condition, numbers);
  std::vector<std::string> values;
  for (int64_t number : numbers) {
    values.push_back(kernel.signature.sizes[number] + " = {}");
    requirement.values.push_back(SizeExpr::size(number));
  }
  if (values.empty())
    requirement.message = "this requirement never holds";
  else
    requirement.message += ", but " + listOf(values, "and");
  addRequirement(kernel, diagnostics, std::move(requirement),
                 statement.location);
}

bool KernelChecker::checkLet(const syntax::Statement &statement) {
  const Node &target = statement.target;
  OpenStatement open = openStatement();
  ExprChecker checker = newChecker();
  for (const Node &index : target.operands)
    if (!index.bindsIndex())
      return fail(index.location,
                  "a 'let' lists indices, such as 'i' or 'i in 0..n'");
  if (refuseFor(statement) || !declareIndices(target.operands, checker, open))
    return false;
  open.value = builder.settle(checker.check(statement.value));
  std::optional<ast::Statement> result =
      close(open, checker, Kind::Let, statement.location);
  if (!result)
    return false;

  ast::Tensor tensor{target.name.str(), target.location, Role::Let,
                     open.value->type};
  for (auto [declaration, index] :
       llvm::zip_equal(target.operands, open.indices)) {
    if (!addLetExtent(declaration, kernel.indices[index], tensor))
      return false;
    result->subscripts.push_back(builder.reference(
        Expr::Kind::Index, ElementType::I64, index, declaration.location));
  }
  result->tensor = kernel.tensors.size();
  kernel.tensors.push_back(std::move(tensor));
  kernel.statements.push_back(std::move(*result));
  return true;
}

bool KernelChecker::addLetExtent(const Node &declaration, ast::Index &index,
                                 ast::Tensor &tensor) {
  if (sizes::sizeOf(*index.lower, kernel) != sizes::constant(0))
    return fail(index.lower->location, "the range of a 'let' must start at 0");
  std::optional<SizeExpr> extent =
      requireSize(index.upper, "the extent of a 'let'");
  if (!extent)
    return false;
  if (declaration.kind == Node::Kind::Range) {
    extent = sizes::max(*extent, sizes::constant(0));
    index.lower = builder.size(sizes::constant(0), index.lower->location);
    index.upper = builder.size(*extent, index.upper->location);
  }
  tensor.shape.push_back(*extent);
  tensor.extents.push_back(index.upper);
  return true;
}

void KernelChecker::checkStore(const syntax::Statement &statement) {
  std::optional<unsigned> tensor = findTarget(statement.target);
  if (!tensor)
    return;
  if (kernel.tensors[*tensor].role == Role::Result &&
      statement.kind == syntax::Statement::Kind::Assign)
    checkDefinition(statement, *tensor);
  else
    checkUpdate(statement, *tensor);
  scope.find(statement.target.name)->kind = Symbol::Kind::Tensor;
}

std::optional<unsigned> KernelChecker::findTarget(const Node &target) {
  std::string name = quote(target.name);
  const Symbol *symbol = scope.find(target.name);
  if (!symbol) {
    std::string suggestion = scope.suggestFor(target.name);
    fail(target.location,
         name + " is not a result of this kernel" +
             (suggestion.empty() ? "; an intermediate starts with 'let'"
                                 : suggestion));
    scope.declare(target.name, {Symbol::Kind::Broken, 0, target.location});
    return std::nullopt;
  }
  if (symbol->kind == Symbol::Kind::Broken)
    return std::nullopt;
  std::optional<Role> role;
  if (symbol->kind != Symbol::Kind::Size)
    role = kernel.tensors[symbol->number].role;
  if (role != Role::Result && role != Role::InOut) {
    fail(target.location,
         name + " is " + scope.describe(*symbol) + ", so it cannot be written" +
             (role == Role::Input
                  ? "; to update it in place, declare it 'inout'"
                  : ""));
    return std::nullopt;
  }
  if (auto [first, isNew] =
          written.try_emplace(symbol->number, target.location);
      !isNew) {
    fail(target.location,
         name + " is written twice, but a tensor has one statement");
    diagnostics.note(first->second, "the first is here");
    return std::nullopt;
  }
  return symbol->number;
}

void KernelChecker::checkDefinition(const syntax::Statement &statement,
                                    unsigned tensor) {
  const Node &target = statement.target;
  OpenStatement open = openStatement();
  ExprChecker checker = newChecker();
  for (const Node &index : target.operands) {
    if (index.kind != Node::Kind::Name) {
      fail(index.location, "'=' defines every element of " +
                               quote(target.name) +
                               ", so its subscripts must be plain indices; to "
                               "write some elements, use '+=' or an 'inout'");
      return;
    }
  }
  if (refuseFor(statement) || !checker.checkRank(target, tensor) ||
      !declareIndices(target.operands, checker, open))
    return;
  open.target = checker.checkAccess(target, tensor);
  open.definesTarget = true;
  open.value = builder.settleFor(checker.check(statement.value),
                                 kernel.tensors[tensor].type);
  if (std::optional<ast::Statement> result =
          close(open, checker, Kind::Define, statement.location))
    kernel.statements.push_back(std::move(*result));
}

void KernelChecker::checkUpdate(const syntax::Statement &statement,
                                unsigned tensor) {
  Kind kind = kernel.tensors[tensor].role == Role::Result ? Kind::Scatter
              : statement.kind == syntax::Statement::Kind::Add
                  ? Kind::Accumulate
                  : Kind::Assign;
  OpenStatement open = openStatement();
  ExprChecker checker = newChecker();
  checker.allowImplicitIndices(statement.indices);
  if (!declareIndices(statement.indices, checker, open))
    return;
  open.target = checker.checkAccess(statement.target, tensor);
  open.value = checkUpdateValue(checker.check(statement.value), kind,
                                kernel.tensors[tensor].type);
  if (!open.target)
    return;
  // The listed indices' ranges may use the others, so those go outside.
  ArrayRef<unsigned> implicit = checker.implicitIndices();
  open.indices.insert(open.indices.begin(), implicit.begin(), implicit.end());
  if (std::optional<ast::Statement> result =
          close(open, checker, kind, statement.location))
    kernel.statements.push_back(std::move(*result));
}

const Expr *KernelChecker::checkUpdateValue(Value value, Kind kind,
                                            ElementType stored) {
  if (!value || kind == Kind::Assign)
    return builder.settleFor(value, stored);
  const Expr element{Expr::Kind::Read, stored};
  ElementType type = arithmeticType(commonType({&element, value}));
  // An `f32` sum would round the integers that are there already.
  if (kind == Kind::Accumulate && isFloat(type) && !isFloat(stored) &&
      byteSizeOf(stored) >= 4)
    type = ElementType::F64;
  return builder.convert(value, type);
}

bool KernelChecker::declareIndices(ArrayRef<Node> declarations,
                                   ExprChecker &checker, OpenStatement &open) {
  for (const Node &declaration : declarations) {
    std::optional<unsigned> index = checker.declareIndex(declaration);
    if (!index)
      return false;
    open.indices.push_back(*index);
  }
  return true;
}

bool KernelChecker::refuseFor(const syntax::Statement &statement) {
  if (statement.indices.empty())
    return false;
  fail(statement.indices.front().location,
       "'for' belongs to a '+=' or to an update of an 'inout'; here the "
       "indices are those on the left");
  return true;
}

/// Finds the ranges of a statement's indices and the bounds of its accesses.
std::optional<ast::Statement> KernelChecker::close(OpenStatement &open,
                                                   const ExprChecker &checker,
                                                   Kind kind,
                                                   Location location) {
  if (open.indices.size() > maxRank)
    fail(location, "a statement has at most " + Twine(maxRank) + " indices");
  if (!open.value || open.indices.size() > maxRank)
    return std::nullopt;
  size_t errors = diagnostics.errorCount();
  llvm::append_range(open.discarded, checker.discardedArguments());
  MatchedSubscripts matched = inferRanges(open, kernel, diagnostics);
  if (diagnostics.errorCount() != errors)
    return std::nullopt;
  llvm::DenseSet<const Expr *> proved =
      proveBounds(open, matched, kernel, diagnostics);
  for (const std::unique_ptr<Expr> &expr :
       llvm::drop_begin(kernel.arena, firstNode))
    if (proved.contains(expr.get()))
      expr->bounds = ast::Bounds::Proved;

  ast::Statement statement{kind, location};
  statement.indices.assign(open.indices.begin(), open.indices.end());
  statement.value = open.value;
  if (open.target) {
    statement.tensor = open.target->number;
    statement.subscripts = open.target->operands;
    statement.bounds = open.target->bounds;
    statement.distinct = llvm::all_of(open.indices, [&](unsigned index) {
      return llvm::any_of(statement.subscripts, [&](const Expr *subscript) {
        return bareIndex(*subscript) == index;
      });
    });
  }
  return statement;
}

ast::Kernel checkKernel(const syntax::Kernel &source,
                        const Functions &functions, Diagnostics &diagnostics) {
  return KernelChecker(source, functions, diagnostics).run();
}

} // namespace heddle::frontend
