//===- ParseSchedule.cpp - The grammar of schedules -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace heddle::frontend::syntax {
namespace {

using Arrangement = ast::Schedule::Arrangement;
using Place = ast::Schedule::Place;

/// Products of two of a schedule's numbers must not overflow.
constexpr int64_t largestNumber = INT32_MAX;

/// `sm_`, two or three digits, and perhaps a letter.
bool isArchitecture(StringRef name) {
  if (!name.consume_front("sm_"))
    return false;
  size_t digits = name.take_while(llvm::isDigit).size();
  return (digits == 2 || digits == 3) &&
         llvm::is_contained({"", "a", "f"}, name.drop_front(digits));
}

class DirectiveParser {
public:
  DirectiveParser(TokenStream &tokens, ast::Schedule &schedule)
      : tokens(tokens), schedule(schedule) {}

  bool parseDirective() {
    const Token *word = tokens.expectName("a directive");
    if (!word)
      return false;
    directive = *word;
    StringRef name = directive.text;
    if (name == "tile")
      return parseExtents(schedule.tile);
    if (name == "registers")
      return parseExtents(schedule.registers);
    if (name == "warps")
      return parseExtents(schedule.warps);
    if (name == "split")
      return parseExtents(schedule.split);
    if (name == "shared")
      return parseShared();
    if (name == "store")
      return parsePlacements(Place::Store);
    if (name == "inline")
      return parsePlacements(Place::Inline);
    if (name == "vector")
      return set(schedule.vector, parseNumber());
    if (name == "prefetch")
      return set(schedule.prefetch, parseNumber());
    if (name == "group")
      return set(schedule.group, parseNumber());
    if (name == "cluster")
      return set(schedule.cluster, parseNumber());
    if (name == "occupancy")
      return set(schedule.occupancy, parseNumber());
    if (name == "reorder")
      return set(schedule.reorder, parseChoice({"off", "on"}));
    if (name == "persist")
      return set(schedule.persist, parseChoice({"off", "on"}));
    if (name == "stream")
      return set(schedule.stream, parseChoice({"off", "on"}));
    if (name == "heuristic")
      return set(schedule.heuristic, parseChoice({"off", "on"}));
    if (name == "mma")
      return set(schedule.mma, parseChoice({"none", "wmma", "sync", "wgmma"}));
    if (name == "copy")
      return set(schedule.copy, parseChoice({"registers", "async", "tma"}));
    return refuseDirective();
  }

private:
  bool refuseDirective() {
    std::vector<std::string> names = {
        "tile",    "registers", "warps",    "split",     "shared",  "store",
        "inline",  "vector",    "prefetch", "group",     "cluster", "occupancy",
        "reorder", "persist",   "stream",   "heuristic", "mma",     "copy"};
    return fail(directive.location,
                "unknown directive " + quote(directive.text) +
                    " (the directives are " + listOf(names, "and") + ")" +
                    suggest(directive.text, names));
  }

  /// Parses `a, b, c`, calling \p parseRest after each name.
  bool parseNames(StringRef what,
                  llvm::function_ref<bool(const Token &)> parseRest) {
    do {
      const Token *name = tokens.expectName(what);
      if (!name || !parseRest(*name))
        return false;
    } while (tokens.takeIf(",") && !tokens.atStatementEnd());
    return true;
  }

  bool parseExtents(std::vector<ast::Schedule::Extent> &extents) {
    return parseNames("an index", [&](const Token &index) {
      if (!tokens.expect("=", "and a number after the index"))
        return false;
      std::optional<int64_t> value = parseNumber();
      if (value)
        extents.push_back({index.text.str(), *value, index.location});
      return value.has_value();
    });
  }

  bool parsePlacements(Place place) {
    return parseNames("the name of a 'let'", [&](const Token &name) {
      schedule.placements.push_back({name.text.str(), place, name.location});
      return true;
    });
  }

  bool parseShared() {
    if (tokens.takeIf("none")) {
      schedule.shared.push_back(
          {"", Arrangement::None, 0, false, directive.location});
      return true;
    }
    SmallVector<Token> names;
    ast::Schedule::Staging staging;
    if (!parseNames("a tensor's name",
                    [&](const Token &name) {
                      names.push_back(name);
                      return true;
                    }) ||
        !parseArrangement(staging))
      return false;
    for (const Token &name : names) {
      staging.tensor = name.text;
      staging.location = name.location;
      schedule.shared.push_back(staging);
    }
    return true;
  }

  bool parseArrangement(ast::Schedule::Staging &staging) {
    if (tokens.takeIf("swizzle")) {
      staging.arrangement = Arrangement::Swizzle;
    } else if (tokens.takeIf("pad")) {
      staging.arrangement = Arrangement::Pad;
      if (!tokens.atStatementEnd() && !tokens.at(Token::Kind::Name)) {
        std::optional<int64_t> padding = parseNumber(/*least=*/0);
        if (!padding)
          return false;
        staging.padding = *padding;
        if (*padding == 0)
          staging.arrangement = Arrangement::Dense;
      }
    } else if (!tokens.atStatementEnd() && !tokens.at("transposed")) {
      return tokens.expected(
          "'pad', 'swizzle', 'transposed' or the end of the line");
    }
    staging.transposed = tokens.takeIf("transposed");
    return true;
  }

  std::optional<int64_t> parseNumber(int64_t least = 1) {
    int64_t value = 0;
    if (!tokens.at(Token::Kind::Integer) ||
        tokens.peek().text.getAsInteger(10, value) || value < least ||
        value > largestNumber) {
      tokens.expected("a whole number from " + Twine(least) + " to " +
                      Twine(largestNumber) + " for " + quote(directive.text));
      return std::nullopt;
    }
    tokens.take();
    return value;
  }

  /// Gives the position of the next word in \p words.
  std::optional<int64_t> parseChoice(ArrayRef<StringRef> words) {
    std::vector<std::string> quoted;
    for (auto [position, word] : llvm::enumerate(words)) {
      if (tokens.takeIf(word))
        return position;
      quoted.push_back(quote(word));
    }
    tokens.expected(listOf(quoted, "or") + " after " + quote(directive.text));
    return std::nullopt;
  }

  template <typename T>
  bool set(std::optional<ast::Directive<T>> &field,
           std::optional<int64_t> value) {
    if (!value)
      return false;
    if (field) {
      fail(directive.location, quote(directive.text) + " is given twice");
      tokens.diagnostics.note(field->location, "the first is here");
      return false;
    }
    field = {static_cast<T>(*value), directive.location};
    return true;
  }

  bool fail(Location location, const Twine &message) {
    tokens.diagnostics.error(location, message);
    return false;
  }

  TokenStream &tokens;
  ast::Schedule &schedule;
  Token directive;
};

} // namespace

std::optional<Schedule> parseSchedule(TokenStream &tokens) {
  const Token *kernel = tokens.expectName("a kernel's name");
  if (!kernel)
    return std::nullopt;
  Schedule schedule{*kernel, {kernel->location}};
  if (tokens.takeIf("for")) {
    if (!isArchitecture(tokens.peek().text)) {
      tokens.expected("an architecture such as sm_80 or sm_90");
      return std::nullopt;
    }
    schedule.directives.architecture = tokens.take().text;
  }
  DirectiveParser parser(tokens, schedule.directives);
  if (!tokens.parseBlock([&] { return parser.parseDirective(); }))
    return std::nullopt;
  return schedule;
}

} // namespace heddle::frontend::syntax
