//===- ParseExpression.cpp - The grammar of expressions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operators.h"
#include "Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

namespace heddle::frontend::syntax {
namespace {

using Parsed = std::optional<Node>;

class ExpressionParser {
public:
  explicit ExpressionParser(TokenStream &tokens) : tokens(tokens) {}

  /// Parses operators that bind at least as tightly as \p loosest.
  Parsed parse(Precedence loosest = Precedence::Or) {
    llvm::SaveAndRestore deeper(nesting, nesting + 1);
    if (nesting > ast::maxExprDepth) {
      reportTooDeep(tokens.diagnostics, tokens.peek().location);
      return std::nullopt;
    }
    Parsed left = parsePrefix(loosest);
    bool compared = false;
    while (left) {
      const Operator *infix = findInfix(tokens.peek().text);
      if (!infix || infix->precedence < loosest)
        break;
      if (infix->precedence == Precedence::Comparison &&
          std::exchange(compared, true))
        return fail(tokens.peek().location,
                    "comparisons do not chain; write 'a < b and b < c'");
      Node node = start(Node::Kind::Operator);
      node.op = infix->op;
      node.operands.push_back(std::move(*left));
      if (!append(node, parse(tighter(infix->precedence))))
        return std::nullopt;
      left = finish(std::move(node));
    }
    return left;
  }

  Parsed parseSubscript() {
    if (!tokens.at(Token::Kind::Name) || tokens.peek(1).text != "in")
      return parse();
    Node node = start(Node::Kind::Range);
    tokens.take();
    if (!append(node, parse()) ||
        !tokens.expect("..", "between a range's bounds") ||
        !append(node, parse()))
      return std::nullopt;
    return finish(std::move(node));
  }

private:
  Parsed parsePrefix(Precedence loosest) {
    if (!tokens.at("-") && !tokens.at("not"))
      return parsePrimary();
    // The lowest integer has no positive counterpart to negate.
    if (tokens.at("-") && tokens.peek(1).text == "9223372036854775808") {
      Node node = start(Node::Kind::Integer);
      node.integer = INT64_MIN;
      tokens.take();
      return node;
    }
    const Operator &prefix =
        operatorFor(tokens.at("-") ? ast::Op::Neg : ast::Op::Not);
    if (prefix.precedence < loosest)
      return fail(tokens.peek().location,
                  "'not' binds more loosely than the operator before it; write "
                  "'(not ...)'");
    Node node = start(Node::Kind::Operator);
    node.op = prefix.op;
    if (!append(node, parse(prefix.precedence)))
      return std::nullopt;
    return finish(std::move(node));
  }

  Parsed parsePrimary() {
    if (tokens.at(Token::Kind::Integer))
      return parseInteger();
    if (tokens.at(Token::Kind::Real) || tokens.at("inf") || tokens.at("nan"))
      return parseReal();
    if (tokens.at("true") || tokens.at("false")) {
      Node node = start(Node::Kind::Boolean);
      node.integer = node.name == "true";
      return node;
    }
    if (tokens.at("("))
      return parseParenthesized();
    if (tokens.at(Token::Kind::Name) || tokens.at(Token::Kind::Type))
      return parseNamed();
    tokens.expected("an expression");
    return std::nullopt;
  }

  Parsed parseInteger() {
    Node node = start(Node::Kind::Integer);
    StringRef digits = node.name;
    unsigned radix = digits.consume_front("0x") ? 16 : 10;
    if (digits.getAsInteger(radix, node.integer))
      return fail(node.location,
                  "this integer does not fit in i64; for a float, add '.0'");
    return node;
  }

  Parsed parseReal() {
    Node node = start(Node::Kind::Real);
    if (node.name.getAsDouble(node.real) ||
        (std::isinf(node.real) && node.name != "inf"))
      return fail(node.location, "this number does not fit in f64");
    return node;
  }

  Parsed parseParenthesized(bool allowComma = false) {
    const Token &open = tokens.take();
    Parsed inner = parse();
    if (inner && allowComma && tokens.peek(1).text == ")")
      tokens.takeIf(",");
    if (!inner || !tokens.expectClosing(open, ")"))
      return std::nullopt;
    return inner;
  }

  Parsed parseNamed() {
    bool isType = tokens.at(Token::Kind::Type);
    Node node = start(Node::Kind::Name);
    if (tokens.at("(")) {
      node.kind = Node::Kind::Call;
      if (!tokens.parseList(tokens.take(), ")",
                            [&] { return append(node, parse()); }))
        return std::nullopt;
    } else if (isType) {
      return fail(node.location, quote(node.name) +
                                     " is a type; a cast is written " +
                                     node.name + "(...)");
    } else if (tokens.at("[")) {
      node.kind = Node::Kind::Subscript;
      if (!tokens.parseList(tokens.take(), "]",
                            [&] { return append(node, parseSubscript()); }))
        return std::nullopt;
      // Reductions' names are not reserved: only a body tells one from a read.
      if (tokens.at("("))
        return parseReduction(std::move(node));
    }
    return finish(std::move(node));
  }

  Parsed parseReduction(Node node) {
    if (!findReduction(node.name)) {
      std::vector<std::string> names(reductionNames().begin(),
                                     reductionNames().end());
      return fail(node.location,
                  "unknown reduction " + quote(node.name) +
                      suggestOrList(node.name, names, "reductions"));
    }
    if (node.operands.empty())
      return fail(node.location, quote(node.name) + " needs an index, as in " +
                                     node.name + "[k](...)");
    for (const Node &index : node.operands)
      if (!index.bindsIndex())
        return fail(index.location,
                    "a reduction lists indices, such as 'k' or 'k in lo..hi'");
    node.kind = Node::Kind::Reduce;
    if (!append(node, parseParenthesized(/*allowComma=*/true)))
      return std::nullopt;
    return finish(std::move(node));
  }

  /// Takes a token, and makes a node of it.
  Node start(Node::Kind kind) {
    const Token &token = tokens.take();
    return {kind, token.location, token.text};
  }

  static bool append(Node &parent, Parsed operand) {
    if (operand)
      parent.operands.push_back(std::move(*operand));
    return operand.has_value();
  }

  /// A chain of operators makes a deep tree without deep recursion here.
  Parsed finish(Node node) {
    for (const Node &operand : node.operands)
      node.depth = std::max(node.depth, operand.depth + 1);
    if (node.depth <= ast::maxExprDepth)
      return node;
    reportTooDeep(tokens.diagnostics, node.location);
    return std::nullopt;
  }

  std::nullopt_t fail(Location location, const Twine &message) {
    tokens.diagnostics.error(location, message);
    return std::nullopt;
  }

  TokenStream &tokens;
  unsigned nesting = 0;
};

} // namespace

Parsed parseExpression(TokenStream &tokens) {
  return ExpressionParser(tokens).parse();
}

Parsed parseSubscript(TokenStream &tokens) {
  return ExpressionParser(tokens).parseSubscript();
}

std::nullptr_t reportTooDeep(Diagnostics &diagnostics, Location location) {
  return diagnostics.error(
      location, "this expression is more than " + Twine(ast::maxExprDepth) +
                    " operations deep; name a part of it with 'let'");
}

} // namespace heddle::frontend::syntax
