//===- ParseFile.cpp - The grammar of items and statements ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operators.h"
#include "Syntax.h"

namespace heddle::frontend::syntax {
namespace {

using Role = ast::Tensor::Role;

class FileParser {
public:
  FileParser(StringRef text, Diagnostics &diagnostics)
      : tokens(text, diagnostics) {}

  File run() {
    while (!tokens.at(Token::Kind::FileEnd)) {
      if (tokens.at(Token::Kind::LineEnd) || tokens.at(";"))
        tokens.take();
      else if (!parseItem())
        while (!tokens.atItem() && !tokens.at(Token::Kind::FileEnd))
          tokens.take();
    }
    return std::move(file);
  }

private:
  bool parseItem() {
    if (tokens.takeIf("kernel"))
      return parseKernel(file.kernels.emplace_back());
    if (tokens.takeIf("def"))
      return parseDef(file.defs.emplace_back());
    if (tokens.takeIf("schedule"))
      return store(parseSchedule(tokens), file.schedules.emplace_back());
    return refuseStart("'kernel', 'def' or 'schedule'");
  }

  bool parseKernel(Kernel &kernel) {
    if (!parseName(kernel.name, "a kernel's name") ||
        !parseParameters(kernel, Role::Input))
      return false;
    tokens.skipLineEnds();
    if (tokens.takeIf("->") && !parseParameters(kernel, Role::Result))
      return false;
    return tokens.parseBlock(
        [&] { return parseStatement(kernel.statements.emplace_back()); });
  }

  bool parseParameters(Kernel &kernel, Role role) {
    const Token &open = tokens.peek();
    return tokens.expect("(", role == Role::Input ? "before the inputs"
                                                  : "before the results") &&
           tokens.parseList(open, ")", [&] {
             return parseParameter(kernel.parameters.emplace_back(), role);
           });
  }

  bool parseParameter(Parameter &parameter, Role role) {
    if (role == Role::Result && tokens.at("inout"))
      return fail(tokens.peek().location,
                  "an 'inout' belongs among the inputs");
    parameter.role = tokens.takeIf("inout") ? Role::InOut : role;
    if (!parseName(parameter.name, "a parameter's name") ||
        !tokens.expect(":", "and a type after the parameter's name"))
      return false;
    if (!tokens.at(Token::Kind::Type))
      return tokens.expected("an element type (f64, f32, f16, bf16, f8e4m3, "
                             "f8e5m2, i64, i32, i8, u8 or bool)");
    parameter.type = *parseElementType(tokens.take().text);
    if (tokens.at("["))
      return tokens.parseList(tokens.take(), "]", [&] {
        return store(parseExpression(tokens), parameter.shape.emplace_back());
      });
    if (parameter.role == Role::Input)
      parameter.role = Role::Scalar;
    return true;
  }

  bool parseStatement(Statement &statement) {
    statement.location = tokens.peek().location;
    if (tokens.takeIf("require")) {
      statement.kind = Statement::Kind::Require;
      return store(parseExpression(tokens), statement.value);
    }
    bool isLet = tokens.takeIf("let");
    if (!isLet && !tokens.at(Token::Kind::Name))
      return refuseStart("a statement");
    if (!parseTarget(statement.target))
      return false;
    if (tokens.takeIf("="))
      statement.kind = isLet ? Statement::Kind::Let : Statement::Kind::Assign;
    else if (!isLet && tokens.takeIf("+="))
      statement.kind = Statement::Kind::Add;
    else
      return tokens.expected(isLet ? "'='" : "'=' or '+='");
    return store(parseExpression(tokens), statement.value) &&
           (!tokens.takeIf("for") || parseIndices(statement.indices));
  }

  bool parseTarget(Node &target) {
    Token name;
    if (!parseName(name, "a tensor's name"))
      return false;
    target = {Node::Kind::Name, name.location, name.text};
    if (!tokens.at("["))
      return true;
    target.kind = Node::Kind::Subscript;
    return tokens.parseList(tokens.take(), "]", [&] {
      return store(parseSubscript(tokens), target.operands.emplace_back());
    });
  }

  bool parseIndices(std::vector<Node> &indices) {
    do {
      if (!store(parseSubscript(tokens), indices.emplace_back()))
        return false;
      if (!indices.back().bindsIndex())
        return fail(indices.back().location,
                    "'for' lists indices, such as 'j' or 'p in lo..hi'");
    } while (tokens.takeIf(",") && !tokens.atStatementEnd());
    return true;
  }

  bool parseDef(Def &def) {
    if (!parseName(def.name, "a function's name"))
      return false;
    const Token &open = tokens.peek();
    return tokens.expect("(", "before the parameters") &&
           tokens.parseList(open, ")",
                            [&] {
                              return parseName(def.parameters.emplace_back(),
                                               "a parameter's name");
                            }) &&
           tokens.expect("=", "before the function's value") &&
           store(parseExpression(tokens), def.body) &&
           (tokens.atStatementEnd() ||
            tokens.expected("the end of the line or ';'"));
  }

  bool parseName(Token &name, StringRef what) {
    const Token *token = tokens.expectName(what);
    if (token)
      name = *token;
    return token != nullptr;
  }

  /// Reports a line that does not start with \p what.
  bool refuseStart(StringRef what) {
    const Token &token = tokens.peek();
    if (token.text == "//")
      return fail(token.location, "a comment starts with '#'");
    if (findInfix(token.text) || token.text == "for")
      return fail(token.location, "a line cannot start with " +
                                      quote(token.text) +
                                      "; to continue a statement, put it at "
                                      "the end of the line before");
    return tokens.expected(what);
  }

  template <typename T>
  static bool store(std::optional<T> parsed, T &place) {
    if (parsed)
      place = std::move(*parsed);
    return parsed.has_value();
  }

  bool fail(Location location, const Twine &message) {
    tokens.diagnostics.error(location, message);
    return false;
  }

  TokenStream tokens;
  File file;
};

} // namespace

File parseFile(StringRef text, Diagnostics &diagnostics) {
  return FileParser(text, diagnostics).run();
}

} // namespace heddle::frontend::syntax
