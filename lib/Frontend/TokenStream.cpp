//===- TokenStream.cpp - What the parsers share ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

namespace heddle::frontend {

using Kind = Token::Kind;

static std::string describe(const Token &token) {
  if (token.kind == Kind::LineEnd)
    return "the end of the line";
  if (token.kind == Kind::FileEnd)
    return "the end of the file";
  return quote(token.text);
}

/// Advice for a symbol that means something in other languages.
static StringRef adviceFor(StringRef symbol) {
  if (symbol == "**")
    return "; write pow(a, b)";
  if (symbol == "&&")
    return "; write 'and'";
  if (symbol == "||")
    return "; write 'or'";
  if (symbol == "!")
    return "; write 'not'";
  return "";
}

bool TokenStream::atStatementEnd() const {
  return at(Kind::LineEnd) || at(Kind::FileEnd) || at(";") || at("}");
}

bool TokenStream::atItem() const {
  return (at("kernel") || at("def") || at("schedule")) &&
         peek(1).kind == Kind::Name;
}

const Token &TokenStream::take() {
  const Token &token = peek();
  ++position;
  return token;
}

bool TokenStream::takeIf(StringRef text) {
  if (!at(text))
    return false;
  take();
  return true;
}

void TokenStream::skipLineEnds() {
  while (at(Kind::LineEnd))
    take();
}

bool TokenStream::expected(const Twine &what) {
  diagnostics.error(peek().location, "expected " + what + ", found " +
                                         describe(peek()) +
                                         adviceFor(peek().text));
  return false;
}

bool TokenStream::expect(StringRef text, const Twine &context) {
  return takeIf(text) || expected(quote(text) + " " + context);
}

const Token *TokenStream::expectName(const Twine &what) {
  if (at(Kind::Name))
    return &take();
  if (at(Kind::Keyword) || at(Kind::Type))
    return diagnostics.error(peek().location,
                             quote(peek().text) +
                                 " is reserved, so it cannot be " + what);
  expected(what);
  return nullptr;
}

bool TokenStream::expectClosing(const Token &open, StringRef close,
                                StringRef alternative) {
  if (takeIf(close))
    return true;
  expected(alternative.empty() ? quote(close)
                               : quote(alternative) + " or " + quote(close));
  if (open.location.line != peek().location.line)
    diagnostics.note(open.location,
                     "this " + quote(open.text) + " is still open");
  return false;
}

bool TokenStream::parseList(const Token &open, StringRef close,
                            llvm::function_ref<bool()> parseElement) {
  while (!at(close)) {
    if (!parseElement())
      return false;
    if (!takeIf(","))
      break;
  }
  return expectClosing(open, close, ",");
}

bool TokenStream::parseBlock(llvm::function_ref<bool()> parseStatement) {
  skipLineEnds();
  const Token &open = peek();
  if (!expect("{", "to start the body"))
    return false;
  while (!at("}") && !at(Kind::FileEnd) && !atItem()) {
    if (atStatementEnd()) {
      take();
      continue;
    }
    if (parseStatement() && !atStatementEnd())
      expected("the end of the line or ';'");
    while (!atStatementEnd())
      take();
  }
  return expectClosing(open, "}");
}

} // namespace heddle::frontend
