//===- Lexer.h - The tokens of PTX ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_LEXER_H
#define HEDDLE_LIB_EMULATOR_LEXER_H

#include "heddle/Runtime/Error.h"

#include <cstdint>
#include <string_view>

namespace heddle::emu {

/// Keeps the first error and gives no tokens after it, so a parser need only
/// stop at the end.
class Lexer {
public:
  enum class Kind : uint8_t {
    Name,      ///< `%tid.x`, `ld.shared::cta.b32`.
    Directive, ///< `.reg`.
    Number,
    String,
    Punctuation,
    End,
  };

  explicit Lexer(std::string_view text) : rest(text) { take(); }

  bool at(Kind wanted) const { return kind == wanted; }
  bool at(std::string_view text) const { return token == text; }
  bool atEnd() const { return at(Kind::End); }
  std::string_view peek() const { return token; }
  /// The line of the next token.
  unsigned line() const { return tokenLine; }

  std::string_view take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view name();
  /// Without its quotes and escapes.
  std::string string();
  /// Two's complement, if it is negative.
  uint64_t integer();
  /// An integer from 0 to \p limit.
  uint64_t count(uint64_t limit = UINT32_MAX);
  /// An integer, or the bits of a float. One that is not written as an f32
  /// becomes one if \p isSingle.
  uint64_t literal(bool isSingle);

  /// Reports on the line of the token last taken, unless \p line is given.
  void fail(const std::string &message, unsigned line = 0);
  void failExpected(std::string_view what);
  const std::optional<Error> &error() const { return failure; }

private:
  void skip(size_t length);
  void skipSpace();
  size_t scanName() const;
  size_t scanNumber() const;
  size_t scanString();

  std::string_view rest, token;
  Kind kind = Kind::End;
  unsigned tokenLine = 1, takenLine = 1;
  std::optional<Error> failure;
};

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_LEXER_H
