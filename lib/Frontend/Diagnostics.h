//===- Diagnostics.h - Located errors and their wording -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_FRONTEND_DIAGNOSTICS_H
#define HEDDLE_LIB_FRONTEND_DIAGNOSTICS_H

#include "heddle/Frontend/Location.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <string>
#include <vector>

namespace heddle::frontend {

using ast::Location;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

/// Collects the errors of one file.
class Diagnostics {
public:
  Diagnostics(StringRef fileName, StringRef text)
      : fileName(fileName), text(text) {}

  /// Returns null, so that a function can report and fail in one statement.
  std::nullptr_t error(Location location, const Twine &message);
  /// Adds to the last error.
  void note(Location location, const Twine &message);

  /// Counts repeats too, so it tells whether a piece of work failed.
  size_t errorCount() const { return reported; }
  /// Whether there are as many errors as will be shown.
  bool isFull() const { return entries.size() >= maxShown; }
  /// The errors in the order of the source.
  std::string render() const;

private:
  struct Entry {
    Location location;
    std::string error;
    std::string notes;
  };
  static constexpr size_t maxShown = 20;

  std::string format(Location location, StringRef severity,
                     const Twine &message) const;

  StringRef fileName;
  StringRef text;
  std::vector<Entry> entries;
  size_t reported = 0;
  bool keptLast = false;
};

std::string quote(StringRef name);
/// "1 subscript", "2 subscripts".
std::string counted(size_t count, StringRef noun);
/// "a, b or c".
std::string listOf(ArrayRef<std::string> items, StringRef conjunction);
/// "; did you mean 'x'?" if a candidate is spelled like \p name, else nothing.
std::string suggest(StringRef name, ArrayRef<std::string> candidates);
/// A suggestion if there is one, else "; the <plural> are 'a' and 'b'".
std::string suggestOrList(StringRef name, ArrayRef<std::string> candidates,
                          StringRef plural);

} // namespace heddle::frontend

#endif // HEDDLE_LIB_FRONTEND_DIAGNOSTICS_H
