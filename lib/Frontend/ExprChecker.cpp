//===- ExprChecker.cpp - From written expressions to checked ones ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExprChecker.h"
#include "Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace heddle::frontend {

using ast::Expr;
using syntax::Node;

ExprChecker::~ExprChecker() {
  for (StringRef name : indexNames)
    scope.remove(name);
}

Location ExprChecker::locate(const Node &node) const {
  return frame && frame->function.inPrelude ? frame->location : node.location;
}

Value ExprChecker::check(const Node &node) {
  if (overLimit)
    return nullptr;
  // Literals fold away, so the work is limited as well as the tree.
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > ast::maxExprDepth || ++steps > ast::maxExprNodes)
    return exceedLimit(node.location, depth > ast::maxExprDepth);
  Value value = checkNode(node);
  if (value && (value.expr->depth >= ast::maxExprDepth ||
                value.expr->nodes >= ast::maxExprNodes))
    return exceedLimit(node.location, value.expr->depth >= ast::maxExprDepth);
  return value;
}

Value ExprChecker::exceedLimit(Location location, bool isDepth) {
  overLimit = true;
  location = outermostCall.value_or(location);
  if (isDepth)
    return syntax::reportTooDeep(diagnostics, location);
  return diagnostics.error(
      location, "with every 'def' inlined, this statement has more than " +
                    Twine(ast::maxExprNodes) +
                    " operations; name a part of it with 'let'");
}

Value ExprChecker::checkNode(const Node &node) {
  switch (node.kind) {
  case Node::Kind::Integer:
    return {builder.integer(node.integer, ElementType::I64, locate(node)),
            true};
  case Node::Kind::Real:
    return {builder.real(node.real, ElementType::F64, locate(node)), true};
  case Node::Kind::Boolean:
    return builder.integer(node.integer, ElementType::Bool, locate(node));
  case Node::Kind::Name:
  case Node::Kind::Subscript:
    return checkName(node);
  case Node::Kind::Range:
    return diagnostics.error(
        node.location,
        "a range belongs to the index of a reduction, a 'let' or a 'for'");
  case Node::Kind::Call:
    return checkCall(node);
  case Node::Kind::Operator:
    return builder.apply(node.op, checkOperands(node), locate(node));
  case Node::Kind::Reduce:
    return checkReduction(node);
  }
  llvm_unreachable("unknown node");
}

SmallVector<Value> ExprChecker::checkOperands(const Node &node) {
  SmallVector<Value> values;
  for (const Node &operand : node.operands)
    values.push_back(check(operand));
  return values;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

Value ExprChecker::checkName(const Node &node) {
  if (frame) // `Functions` has checked a def's names.
    return llvm::find_if(
               frame->names,
               [&](const auto &entry) { return entry.first == node.name; })
        ->second;

  const Symbol *symbol = scope.find(node.name);
  if (!symbol)
    return checkUnknownName(node);
  if (symbol->kind == Symbol::Kind::Broken)
    return nullptr;
  if (symbol->kind == Symbol::Kind::Pending)
    return diagnostics.error(node.location,
                             "the result " + quote(node.name) +
                                 " is read before it is defined; to read old "
                                 "values, make it an 'inout'");
  bool isTensor = symbol->kind == Symbol::Kind::Tensor;
  if (isTensor &&
      kernel.tensors[symbol->number].role != ast::Tensor::Role::Scalar)
    return checkAccess(node, symbol->number);
  if (node.kind == Node::Kind::Subscript)
    return diagnostics.error(node.location, quote(node.name) + " is " +
                                                scope.describe(*symbol) +
                                                ", so it takes no subscripts");
  if (isTensor)
    return builder.reference(Expr::Kind::Scalar,
                             kernel.tensors[symbol->number].type,
                             symbol->number, node.location);
  return builder.reference(
      symbol->kind == Symbol::Kind::Size ? Expr::Kind::Size : Expr::Kind::Index,
      ElementType::I64, symbol->number, node.location);
}

Value ExprChecker::checkUnknownName(const Node &node) {
  std::string name = quote(node.name);
  auto isNamed = [&](const auto &index) { return index.name == node.name; };
  if (auto let = scope.lets.find(node.name); let != scope.lets.end()) {
    diagnostics.error(node.location, name + " is read before it is defined");
    diagnostics.note(let->second, "its definition is here");
    return nullptr;
  }
  if (node.kind == Node::Kind::Subscript)
    return diagnostics.error(
        node.location,
        findReduction(node.name)
            ? name + " needs a body in parentheses, as in " + node.name.str() +
                  "[k](...)"
            : "unknown tensor " + name + scope.suggestFor(node.name));
  if (llvm::any_of(ArrayRef(kernel.indices).drop_front(firstIndex), isNamed))
    return diagnostics.error(
        node.location, "the index " + name + " is used outside its reduction");
  if (!listedIndices) {
    std::string suggestion = scope.suggestFor(node.name);
    return diagnostics.error(
        node.location,
        "unknown name " + name +
            (suggestion.empty() ? "; an index must be on the left or in a "
                                  "reduction, and a size in the signature"
                                : suggestion));
  }
  if (llvm::any_of(*listedIndices, isNamed))
    return diagnostics.error(node.location,
                             "a range may use only earlier indices, and " +
                                 name + " is not listed yet");
  implicit.push_back(*declareIndex(node));
  return checkName(node);
}

bool ExprChecker::checkRank(const Node &node, unsigned tensor) {
  size_t rank = kernel.tensors[tensor].shape.size();
  if (node.operands.size() != rank)
    diagnostics.error(node.location,
                      quote(node.name) + " has " + counted(rank, "dimension") +
                          ", but is given " +
                          counted(node.operands.size(), "subscript"));
  return node.operands.size() == rank;
}

const Expr *ExprChecker::checkAccess(const Node &node, unsigned tensor) {
  if (!checkRank(node, tensor))
    return nullptr;
  SmallVector<const Expr *> subscripts;
  for (Value subscript : checkOperands(node))
    subscripts.push_back(builder.toIndex(subscript, "a subscript"));
  return builder.read(tensor, subscripts, node.location);
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

std::optional<unsigned> ExprChecker::declareIndex(const Node &node) {
  ast::Index index{node.name.str(), node.location};
  if (node.kind == Node::Kind::Range) {
    index.lower = builder.toIndex(check(node.operands[0]), "a range's bound");
    index.upper = builder.toIndex(check(node.operands[1]), "a range's bound");
    if (!index.lower || !index.upper)
      return std::nullopt;
  }
  unsigned number = kernel.indices.size();
  if (frame) {
    frame->names.emplace_back(
        node.name, builder.reference(Expr::Kind::Index, ElementType::I64,
                                     number, node.location));
  } else {
    if (!scope.declare(node.name, {Symbol::Kind::Index, number, node.location}))
      return std::nullopt;
    indexNames.push_back(node.name);
  }
  kernel.indices.push_back(std::move(index));
  return number;
}

Value ExprChecker::checkReduction(const Node &node) {
  ArrayRef<Node> declarations = ArrayRef(node.operands).drop_back();
  SmallVector<unsigned> indices;
  for (const Node &declaration : declarations) {
    std::optional<unsigned> index = declareIndex(declaration);
    if (!index)
      break;
    indices.push_back(*index);
  }
  // Each index is a loop, and so a level of recursion for a reader of the tree.
  llvm::SaveAndRestore<unsigned> deeper(depth, depth + indices.size() - 1);
  Value body = indices.size() == declarations.size()
                   ? check(node.operands.back())
                   : nullptr;
  for (const Node &declaration : declarations.take_front(indices.size())) {
    if (frame) {
      frame->names.pop_back();
    } else {
      scope.remove(declaration.name);
      llvm::erase(indexNames, declaration.name);
    }
  }
  return builder.reduce(*findReduction(node.name), indices, body,
                        node.location);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Value ExprChecker::checkCall(const Node &node) {
  bool inPrelude = frame && frame->function.inPrelude;
  const Function *function = functions.find(node.name, inPrelude);
  const Operator *builtin = findFunction(node.name);
  const Symbol *symbol = frame ? nullptr : scope.find(node.name);
  if (symbol && symbol->kind == Symbol::Kind::Tensor && !function && !builtin &&
      node.name != "pad" && node.name != "tf32")
    return diagnostics.error(
        node.location, quote(node.name) + " is " + scope.describe(*symbol) +
                           ", not a function; subscripts go in [...]");
  if (!functions.checkCall(node, inPrelude))
    return nullptr;
  if (!function && node.name == "pad")
    return checkPad(node);

  SmallVector<Value> arguments = checkOperands(node);
  if (function)
    return inlineCall(*function, arguments, locate(node));
  if (builtin)
    return builder.apply(builtin->op, arguments, locate(node));
  if (node.name == "tf32")
    return builder.castTf32(arguments[0], locate(node));
  return builder.cast(arguments[0], *parseElementType(node.name), locate(node));
}

Value ExprChecker::checkPad(const Node &node) {
  if (node.operands[0].kind != Node::Kind::Subscript)
    return diagnostics.error(node.operands[0].location,
                             "the first argument of 'pad' must be a tensor's "
                             "element, as in pad(X[i - 1], 0)");
  SmallVector<Value> arguments = checkOperands(node);
  return arguments[0] ? builder.pad(*arguments[0].expr, arguments[1]) : nullptr;
}

static bool readsTensors(const Expr &expr) {
  // A reduction's bounds may hold reads that are not among its operands.
  return expr.kind == Expr::Kind::Read || expr.kind == Expr::Kind::Reduce ||
         llvm::any_of(expr.operands, [](const Expr *operand) {
           return readsTensors(*operand);
         });
}

/// Whether to evaluate \p argument once, before the body. A read that the body
/// may never choose stays where it is used, since it might be out of bounds.
static bool shouldBind(const Expr &argument, Function::Usage usage) {
  bool isLeaf = argument.operands.empty() && argument.kind != Expr::Kind::Read;
  return usage.count > 1 && !isLeaf &&
         (usage.always || !readsTensors(argument));
}

Value ExprChecker::inlineCall(const Function &function,
                              ArrayRef<Value> arguments, Location location) {
  if (!function.isValid ||
      !llvm::all_of(arguments, [](Value value) { return bool(value); }))
    return nullptr;
  Frame callee{function, location};
  SmallVector<unsigned> bound;
  for (auto [parameter, usage, argument] :
       llvm::zip_equal(function.def->parameters, function.usages, arguments)) {
    Value value = argument;
    if (usage.count == 0) {
      discarded.push_back(argument.expr);
    } else if (shouldBind(*argument.expr, usage)) {
      bound.push_back(kernel.locals.size());
      kernel.locals.push_back(builder.settle(argument));
      value = builder.reference(Expr::Kind::Local, kernel.locals.back()->type,
                                bound.back(), argument.expr->location);
    }
    callee.names.emplace_back(parameter.text, value);
  }

  size_t errors = diagnostics.errorCount();
  bool isOutermost = !outermostCall;
  llvm::SaveAndRestore inCall(outermostCall,
                              std::optional(outermostCall.value_or(location)));
  llvm::SaveAndRestore inFrame(frame, &callee);
  Value result = check(function.def->body);
  if (diagnostics.errorCount() != errors && isOutermost && !overLimit &&
      !function.inPrelude)
    diagnostics.note(location,
                     "in this call of " + quote(function.def->name.text));

  for (unsigned local : llvm::reverse(bound)) {
    const Expr *body = result.isUntyped ? nullptr : builder.settle(result);
    if (!body) {
      discarded.push_back(kernel.locals[local]);
      continue;
    }
    Expr *bind = builder.make(Expr::Kind::Bind, body->type, location,
                              {kernel.locals[local], body});
    bind->number = local;
    result = bind;
  }
  return result;
}

} // namespace heddle::frontend
