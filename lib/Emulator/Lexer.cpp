//===- Lexer.cpp - The tokens of PTX --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

using namespace heddle;
using namespace heddle::emu;

static bool isDigit(char c) { return c >= '0' && c <= '9'; }

static bool isNameCharacter(char c) {
  return std::isalnum(uint8_t(c)) || c == '_' || c == '$' || c == '%';
}

/// The letter after a leading 0, in lower case.
static int radixLetter(std::string_view number) {
  return number.size() > 1 && number[0] == '0'
             ? std::tolower(uint8_t(number[1]))
             : 0;
}

static bool isDecimalFloat(std::string_view number) {
  int radix = radixLetter(number);
  return radix != 'x' && radix != 'f' && radix != 'd' &&
         number.find_first_of(".eE") != std::string_view::npos;
}

template <typename T, typename... Base>
static bool parseAll(std::string_view text, T &value, Base... base) {
  const char *end = text.data() + text.size();
  auto [stop, error] = std::from_chars(text.data(), end, value, base...);
  return error == std::errc() && stop == end;
}

static bool parseInteger(std::string_view text, uint64_t &value) {
  if (text.ends_with('U'))
    text.remove_suffix(1);
  int radix = radixLetter(text);
  if (radix == 'x' || radix == 'b')
    return parseAll(text.substr(2), value, radix == 'x' ? 16 : 2);
  return parseAll(text, value, radix ? 8 : 10);
}

static bool parseDouble(std::string_view text, double &value) {
  if (radixLetter(text) != 'd')
    return parseAll(text, value);
  uint64_t bits = 0;
  bool isValid = text.size() == 18 && parseAll(text.substr(2), bits, 16);
  value = std::bit_cast<double>(bits);
  return isValid;
}

void Lexer::skip(size_t length) {
  std::string_view skipped = rest.substr(0, length);
  tokenLine += std::ranges::count(skipped, '\n');
  rest.remove_prefix(skipped.size());
}

void Lexer::skipSpace() {
  while (true) {
    skip(rest.find_first_not_of(" \t\r\n"));
    if (rest.starts_with("//"))
      skip(rest.find('\n'));
    else if (!rest.starts_with("/*"))
      return;
    else if (size_t end = rest.find("*/", 2); end != std::string_view::npos)
      skip(end + 2);
    else
      fail("this comment does not end", tokenLine);
  }
}

size_t Lexer::scanName() const {
  size_t length = 1;
  while (length < rest.size()) {
    if (rest.substr(length, 2) == "::")
      length += 2;
    else if (isNameCharacter(rest[length]) ||
             (rest[length] == '.' && rest[0] != '.'))
      ++length;
    else
      break;
  }
  return length;
}

size_t Lexer::scanNumber() const {
  size_t length = scanName();
  std::string_view number = rest.substr(0, length);
  if (isDecimalFloat(number) && std::tolower(uint8_t(number.back())) == 'e')
    return rest.find_first_not_of("0123456789", length + 1);
  return length;
}

size_t Lexer::scanString() {
  for (size_t i = 1; i < rest.size() && rest[i] != '\n';
       i += 1 + (rest[i] == '\\'))
    if (rest[i] == '"')
      return i + 1;
  fail("this string does not end", tokenLine);
  return 0;
}

std::string_view Lexer::take() {
  std::string_view taken = token;
  takenLine = tokenLine;
  skipSpace();
  size_t length = 1;
  if (rest.empty()) {
    kind = Kind::End;
  } else if (isDigit(rest[0])) {
    kind = Kind::Number;
    length = scanNumber();
  } else if (rest[0] == '.' || isNameCharacter(rest[0])) {
    kind = rest[0] == '.' ? Kind::Directive : Kind::Name;
    length = scanName();
  } else if (rest[0] == '"') {
    kind = Kind::String;
    length = scanString();
  } else {
    kind = Kind::Punctuation;
  }
  token = rest.substr(0, length);
  skip(length);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text))
    return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text))
    failExpected(concat("'", text, "'"));
}

std::string_view Lexer::name() {
  if (!at(Kind::Name))
    failExpected("a name");
  return take();
}

/// Takes what follows a backslash from the front of \p text.
static char takeEscape(std::string_view &text) {
  uint16_t code = 0;
  const char *end = text.data() + std::min<size_t>(text.size(), 3);
  if (size_t digits =
          std::from_chars(text.data(), end, code, 8).ptr - text.data()) {
    text.remove_prefix(digits);
    return char(code);
  }
  char letter = text.front();
  text.remove_prefix(1);
  size_t place = std::string_view("bfnrt").find(letter);
  return place == std::string_view::npos ? letter : "\b\f\n\r\t"[place];
}

std::string Lexer::string() {
  if (!at(Kind::String)) {
    failExpected("a string");
    return {};
  }
  std::string_view text = take();
  text = text.substr(1, text.size() - 2);
  std::string result;
  while (!text.empty()) {
    char c = text.front();
    text.remove_prefix(1);
    result += c == '\\' ? takeEscape(text) : c;
  }
  return result;
}

uint64_t Lexer::integer() {
  bool isNegative = accept("-");
  uint64_t value = 0;
  if (at("WARP_SZ"))
    value = 32;
  else if (!parseInteger(token, value))
    failExpected("an integer of at most 64 bits");
  take();
  return isNegative ? -value : value;
}

uint64_t Lexer::count(uint64_t limit) {
  uint64_t value = integer();
  if (value <= limit)
    return value;
  fail(concat("expected a number from 0 to ", limit, ", found ",
              int64_t(value)));
  return 0;
}

uint64_t Lexer::literal(bool isSingle) {
  bool isNegative = accept("-");
  int radix = radixLetter(token);
  if (!at(Kind::Number) ||
      (radix != 'f' && radix != 'd' && !isDecimalFloat(token)))
    return isNegative ? -integer() : integer();
  uint32_t bits = 0;
  double value = 0;
  if (radix == 'f' ? token.size() != 10 || !parseAll(token.substr(2), bits, 16)
                   : !parseDouble(token, value))
    failExpected("a number");
  take();
  if (radix == 'f')
    return bits ^ uint32_t(isNegative) << 31;
  value = isNegative ? -value : value;
  return isSingle ? std::bit_cast<uint32_t>(float(value))
                  : std::bit_cast<uint64_t>(value);
}

void Lexer::fail(const std::string &message, unsigned line) {
  if (!failure)
    failure = makeError("PTX line ", line ? line : takenLine, ": ", message);
  rest = token = {};
  kind = Kind::End;
}

void Lexer::failExpected(std::string_view what) {
  fail(concat("expected ", what, ", found ",
              atEnd() ? "the end" : concat("'", token.substr(0, 80), "'")),
       tokenLine);
}
