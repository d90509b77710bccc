//===- Lexer.cpp - From text to tokens ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include "heddle/Runtime/ElementType.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace heddle::frontend {
namespace {

using Kind = Token::Kind;

constexpr StringRef keywords[] = {
    "kernel", "def", "schedule", "inout", "let",   "require", "for", "in",
    "and",    "or",  "not",      "true",  "false", "inf",     "nan"};

/// Longer symbols come first. The parser explains `**`, `&&` and their like.
constexpr StringRef symbols[] = {"->", "..", "+=", "-=", "*=", "/=", "==", "!=",
                                 "<=", ">=", "<<", ">>", "//", "**", "&&", "||",
                                 "(",  ")",  "[",  "]",  "{",  "}",  ",",  ":",
                                 ";",  "=",  "<",  ">",  "+",  "-",  "*",  "/",
                                 "%",  "&",  "|",  "^",  "!"};

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Whether a statement goes on after a line that ends in \p token.
bool continuesLine(const Token &token) {
  if (token.kind == Kind::Symbol)
    return !StringRef("()[]{},:;").contains(token.text.front());
  return llvm::is_contained({"and", "or", "not", "in", "for"}, token.text);
}

class Lexer {
public:
  Lexer(StringRef text, Diagnostics &diagnostics)
      : rest(text), diagnostics(diagnostics) {}

  std::vector<Token> run() {
    while (!rest.empty() && !diagnostics.isFull())
      lexOne();
    // An error about the file's end is shown after the last thing in it.
    if (!tokens.empty()) {
      here = tokens.back().location;
      if (tokens.back().kind != Kind::LineEnd)
        here.column += tokens.back().text.size();
    }
    emit(Kind::FileEnd, 0);
    return std::move(tokens);
  }

private:
  void lexOne() {
    char c = rest.front();
    if (c == '\n')
      lexLineEnd();
    else if (llvm::isSpace(c))
      advance(1);
    else if (c == '#')
      advance(rest.take_until([](char c) { return c == '\n'; }).size());
    else if (llvm::isDigit(c) || (c == '.' && llvm::isDigit(at(1))))
      lexNumber();
    else if (isNameCharacter(c))
      lexWord();
    else
      lexSymbol();
  }

  void lexLineEnd() {
    if (openBrackets == 0 && !tokens.empty() &&
        tokens.back().kind != Kind::LineEnd && !continuesLine(tokens.back())) {
      Location end = tokens.back().location;
      end.column += tokens.back().text.size();
      tokens.push_back({Kind::LineEnd, rest.take_front(), end});
    }
    rest = rest.drop_front();
    here = {here.line + 1, 1};
  }

  void lexWord() {
    StringRef word = rest.take_while(isNameCharacter);
    emit(llvm::is_contained(keywords, word) ? Kind::Keyword
         : parseElementType(word)           ? Kind::Type
                                            : Kind::Name,
         word.size());
  }

  void lexNumber() {
    size_t digits = skip(0, llvm::isDigit);
    size_t end = digits;
    if (rest.starts_with("0x") && llvm::isHexDigit(at(2)))
      digits = end = skip(2, llvm::isHexDigit);
    else
      end = skipFractionAndExponent(digits);
    size_t wordEnd = skip(end, isNameCharacter);
    if (wordEnd == end)
      return emit(end == digits ? Kind::Integer : Kind::Real, end);
    diagnostics.error(here, quote(rest.take_front(wordEnd)) +
                                " is not a number; numbers look like 1, 0.5 or "
                                "1e-6, with no suffix");
    emit(Kind::Invalid, wordEnd);
  }

  size_t skipFractionAndExponent(size_t end) const {
    // In `0..n` the dots are a range.
    if (at(end) == '.' && at(end + 1) != '.')
      end = skip(end + 1, llvm::isDigit);
    if (llvm::toLower(at(end)) != 'e')
      return end;
    size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
    return llvm::isDigit(at(exponent)) ? skip(exponent, llvm::isDigit) : end;
  }

  void lexSymbol() {
    const StringRef *symbol = llvm::find_if(
        symbols, [&](StringRef symbol) { return rest.starts_with(symbol); });
    if (symbol == std::end(symbols))
      return lexStray();
    if (*symbol == "(" || *symbol == "[")
      ++openBrackets;
    else if ((*symbol == ")" || *symbol == "]") && openBrackets > 0)
      --openBrackets;
    else if (*symbol == "{" || *symbol == "}")
      openBrackets = 0; // An unclosed bracket spoils only its own block.
    emit(Kind::Symbol, symbol->size());
  }

  void lexStray() {
    char c = rest.front();
    if (!llvm::isASCII(c)) {
      diagnostics.error(here,
                        "non-ASCII characters are allowed only in comments");
      return emit(Kind::Invalid,
                  skip(0, [](char c) { return !llvm::isASCII(c); }));
    }
    diagnostics.error(
        here, llvm::isPrint(c)
                  ? "unexpected character " + quote(rest.take_front())
                  : "unexpected byte 0x" + llvm::toHex(rest.take_front()));
    emit(Kind::Invalid, 1);
  }

  char at(size_t offset) const {
    return offset < rest.size() ? rest[offset] : '\0';
  }

  size_t skip(size_t offset, bool (*accepts)(char)) const {
    return offset + rest.drop_front(offset).take_while(accepts).size();
  }

  void advance(size_t length) {
    rest = rest.drop_front(length);
    here.column += length;
  }

  void emit(Kind kind, size_t length) {
    tokens.push_back({kind, rest.take_front(length), here});
    advance(length);
  }

  StringRef rest;
  Diagnostics &diagnostics;
  Location here{1, 1};
  unsigned openBrackets = 0;
  std::vector<Token> tokens;
};

} // namespace

std::vector<Token> tokenize(StringRef text, Diagnostics &diagnostics) {
  return Lexer(text, diagnostics).run();
}

} // namespace heddle::frontend
