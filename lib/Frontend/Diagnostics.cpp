//===- Diagnostics.cpp - Located errors and their wording -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diagnostics.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace heddle::frontend {

static StringRef lineAt(StringRef text, unsigned line) {
  for (; line > 1; --line)
    text = text.split('\n').second;
  return text.split('\n').first.rtrim('\r');
}

static bool isContinuationByte(char c) { return (c & 0xC0) == 0x80; }

/// The line and a caret. llvm::SourceMgr would drop the caret from a line with
/// a non-ASCII comment, and would print a generated line of any length.
static std::string excerpt(StringRef line, size_t offset) {
  constexpr size_t context = 160;
  offset = std::min(offset, line.size());
  size_t begin = offset > context ? offset - context : 0;
  StringRef window = line.slice(begin, offset + context);
  const llvm::UTF8 *bytes = window.bytes_begin();
  bool isText = llvm::isLegalUTF8String(&bytes, window.bytes_end());

  std::string shown = begin ? "..." : "";
  std::string indent(shown.size(), ' ');
  for (auto [position, c] : llvm::enumerate(window)) {
    bool keep = llvm::isASCII(c) ? llvm::isPrint(c) || c == '\t' : isText;
    shown += keep ? c : '?';
    if (begin + position < offset && !(keep && isContinuationByte(c)))
      indent += c == '\t' ? '\t' : ' ';
  }
  if (offset + context < line.size())
    shown += "...";
  return shown + "\n" + indent + "^";
}

std::string Diagnostics::format(Location location, StringRef severity,
                                const Twine &message) const {
  return (fileName + ":" + Twine(location.line) + ":" + Twine(location.column) +
          ": " + severity + ": " + message + "\n" +
          excerpt(lineAt(text, location.line), location.column - 1))
      .str();
}

std::nullptr_t Diagnostics::error(Location location, const Twine &message) {
  ++reported;
  // A second error at one place is a repeat or a consequence of the first.
  keptLast = !isFull() && llvm::none_of(entries, [&](const Entry &entry) {
    return entry.location == location;
  });
  if (keptLast)
    entries.push_back({location, format(location, "error", message), ""});
  return nullptr;
}

void Diagnostics::note(Location location, const Twine &message) {
  if (keptLast)
    entries.back().notes += "\n" + format(location, "note", message);
}

std::string Diagnostics::render() const {
  std::vector<Entry> sorted = entries;
  llvm::sort(sorted, [](const Entry &a, const Entry &b) {
    return std::pair(a.location.line, a.location.column) <
           std::pair(b.location.line, b.location.column);
  });
  std::vector<std::string> texts;
  for (const Entry &entry : sorted)
    texts.push_back(entry.error + entry.notes);
  if (isFull())
    texts.push_back(
        (fileName + ": note: stopped after " + Twine(maxShown) + " errors")
            .str());
  return llvm::join(texts, "\n");
}

std::string quote(StringRef name) { return ("'" + name + "'").str(); }

std::string counted(size_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

std::string listOf(ArrayRef<std::string> items, StringRef conjunction) {
  if (items.size() < 2)
    return llvm::join(items, "");
  return (llvm::join(items.drop_back(), ", ") + " " + conjunction + " " +
          items.back())
      .str();
}

std::string suggest(StringRef name, ArrayRef<std::string> candidates) {
  // Names of one or two letters are all near each other, so only case counts.
  unsigned limit = name.size() < 3 ? 0 : name.size() < 5 ? 1 : 2;
  StringRef best;
  unsigned bestDistance = limit + 1;
  for (StringRef candidate : candidates) {
    unsigned distance =
        name.edit_distance_insensitive(candidate, true, limit + 1);
    if (distance < bestDistance && candidate != name) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best.empty() ? "" : "; did you mean " + quote(best) + "?";
}

std::string suggestOrList(StringRef name, ArrayRef<std::string> candidates,
                          StringRef plural) {
  if (std::string suggestion = suggest(name, candidates); !suggestion.empty())
    return suggestion;
  if (candidates.empty())
    return ("; there are no " + plural).str();
  std::vector<std::string> quoted;
  for (StringRef candidate : candidates)
    quoted.push_back(quote(candidate));
  return ("; the " + plural + " are: " + llvm::join(quoted, ", ")).str();
}

} // namespace heddle::frontend
