//===- DiskCache.h - Plans kept between processes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry is one file that appears by a rename and carries a checksum, so
// processes need no locks, and any of them may be killed at any time.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_JIT_DISKCACHE_H
#define HEDDLE_JIT_DISKCACHE_H

#include "heddle/Runtime/Plan.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>

namespace heddle {

/// A failure to read is a miss, and a failure to write is ignored.
class DiskCache {
public:
  /// Everything that an entry depends on.
  using Key = llvm::ArrayRef<llvm::StringRef>;

  /// Keeps nothing.
  DiskCache() = default;
  /// Sees only the entries that were stored by the same \p build.
  DiskCache(std::filesystem::path directory, uint64_t maxBytes,
            std::string build)
      : directory(std::move(directory)), maxBytes(maxBytes),
        build(std::move(build)) {}

  /// The user's cache, for this build. A malformed size is an error.
  static Result<DiskCache> fromEnvironment();

  std::optional<Plan> load(Key key) const;
  /// Makes room by removing the entries that were used longest ago.
  void store(Key key, const Plan &plan) const;

private:
  std::filesystem::path pathOf(Key key) const;
  void trim() const;

  std::filesystem::path directory;
  uint64_t maxBytes = 0;
  std::string build;
};

/// The ELF build ID of the program or library that holds the compiler, or
/// nothing if it was linked without one.
std::string compilerBuildId();

} // namespace heddle

#endif // HEDDLE_JIT_DISKCACHE_H
