//===- Lexer.h - From text to tokens --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_LEXER_H
#define HEDDLE_LIB_FRONTEND_LEXER_H

#include "Diagnostics.h"

namespace heddle::frontend {

struct Token {
  enum class Kind : uint8_t {
    Name,
    Keyword,
    Type,
    Integer,
    Real,
    Symbol,
    /// Only where a line end finishes a statement.
    LineEnd,
    /// Text that the lexer has already reported.
    Invalid,
    FileEnd,
  };

  Kind kind = Kind::FileEnd;
  StringRef text;
  Location location;
};

/// The last token is a `FileEnd`.
std::vector<Token> tokenize(StringRef text, Diagnostics &diagnostics);

/// A position in a file's tokens. What starts with `expect` reports an error
/// when it fails.
class TokenStream {
public:
  TokenStream(StringRef text, Diagnostics &diagnostics)
      : diagnostics(diagnostics), tokens(tokenize(text, diagnostics)) {}

  const Token &peek(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  bool at(Token::Kind kind) const { return peek().kind == kind; }
  bool at(StringRef text) const { return peek().text == text; }
  bool atStatementEnd() const;

  const Token &take();
  bool takeIf(StringRef text);
  void skipLineEnds();

  bool expect(StringRef text, const Twine &context);
  /// \p what is, for example, "a tensor's name".
  const Token *expectName(const Twine &what);
  /// Reports that the next token is not \p what, and returns false.
  bool expected(const Twine &what);

  /// Parses `{ ... }`, going on to the next statement when one fails.
  bool parseBlock(llvm::function_ref<bool()> parseStatement);
  /// Parses a list with commas, through \p close. \p open is already taken.
  bool parseList(const Token &open, StringRef close,
                 llvm::function_ref<bool()> parseElement);
  bool expectClosing(const Token &open, StringRef close,
                     StringRef alternative = "");
  /// Whether the next token starts a `kernel`, `def` or `schedule`.
  bool atItem() const;

  Diagnostics &diagnostics;

private:
  std::vector<Token> tokens;
  size_t position = 0;
};

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_LEXER_H
