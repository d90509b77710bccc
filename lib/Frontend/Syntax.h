//===- Syntax.h - A file as it is written ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parser's output: names are still text, which refers to the source.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_SYNTAX_H
#define HEDDLE_LIB_FRONTEND_SYNTAX_H

#include "Lexer.h"
#include "heddle/Frontend/AST.h"

namespace heddle::frontend::syntax {

struct Node {
  enum class Kind : uint8_t {
    Integer,
    Real,
    Boolean, ///< `integer` is 0 or 1.
    Name,
    Range,     ///< `name in lo..hi`.
    Subscript, ///< `name[operands]`.
    Call,      ///< `name(operands)`, casts included.
    Operator,  ///< `op`, prefix or infix.
    Reduce,    ///< A `Name` or `Range` for each index, and then the body.
  };

  Kind kind = Kind::Name;
  Location location;
  StringRef name;
  std::vector<Node> operands;
  int64_t integer = 0;
  double real = 0;
  ast::Op op = ast::Op::Add;
  unsigned depth = 1;

  bool bindsIndex() const { return kind == Kind::Name || kind == Kind::Range; }
};

struct Parameter {
  Token name;
  ast::Tensor::Role role = ast::Tensor::Role::Input;
  ElementType type = ElementType::F32;
  std::vector<Node> shape;
};

struct Statement {
  enum class Kind : uint8_t { Require, Let, Assign, Add };

  Kind kind = Kind::Assign;
  Location location;
  /// A `Name` or a `Subscript`; unused by `require`.
  Node target;
  Node value;
  /// What follows `for`.
  std::vector<Node> indices;
};

struct Kernel {
  Token name;
  std::vector<Parameter> parameters;
  std::vector<Statement> statements;
};

struct Def {
  Token name;
  std::vector<Token> parameters;
  Node body;
};

struct Schedule {
  Token kernel;
  ast::Schedule directives;
};

struct File {
  std::vector<Kernel> kernels;
  std::vector<Def> defs;
  std::vector<Schedule> schedules;
};

/// The result is of use only if there were no errors.
File parseFile(StringRef text, Diagnostics &diagnostics);

std::optional<Node> parseExpression(TokenStream &tokens);
/// An expression, or `name in lo..hi`.
std::optional<Node> parseSubscript(TokenStream &tokens);
/// Parses what follows the keyword `schedule`.
std::optional<Schedule> parseSchedule(TokenStream &tokens);

/// The error for an expression deeper than ast::maxExprDepth.
std::nullptr_t reportTooDeep(Diagnostics &diagnostics, Location location);

} // namespace heddle::frontend::syntax

#endif // HEDDLE_LIB_FRONTEND_SYNTAX_H
