//===- DiskCache.cpp - Plans kept between processes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/DiskCache.h"

#include "Files.h"
#include "heddle/Runtime/PlanFormat.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace heddle;
using llvm::StringRef;
namespace fs = std::filesystem;

static constexpr uint64_t defaultMaxBytes = uint64_t(1) << 30;
/// A temporary this old belongs to a process that has died.
static constexpr std::chrono::hours temporaryLifetime(1);

static Result<uint64_t> maxBytesFromEnvironment() {
  StringRef text = std::getenv("HEDDLE_CACHE_SIZE");
  if (text.empty())
    return defaultMaxBytes;
  size_t unit = StringRef("KMG").find_insensitive(text.back());
  bool hasUnit = unit != StringRef::npos;
  uint64_t count = 0;
  if (text.drop_back(hasUnit).getAsInteger(10, count))
    return makeError("HEDDLE_CACHE_SIZE is '", text.str(),
                     "', but must be a number of bytes, such as 0, 500M or 2G");
  return llvm::SaturatingMultiply(
      count, uint64_t(1) << (hasUnit ? 10 * (unit + 1) : 0));
}

Result<DiskCache> DiskCache::fromEnvironment() {
  Result<uint64_t> maxBytes = maxBytesFromEnvironment();
  if (!maxBytes)
    return maxBytes.error();
  std::error_code error;
  fs::path root = fs::absolute(rootFromEnvironment(), error);
  std::string build = compilerBuildId();
  if (root.empty() || build.empty())
    return DiskCache();
  return DiskCache(root / "kernels", *maxBytes, build);
}

fs::path DiskCache::pathOf(Key key) const {
  llvm::SmallVector<StringRef> parts = {build};
  llvm::append_range(parts, key);
  return directory / (digestOf(parts) + ".plan");
}

/// The time of modification records use, since many mounts keep no other.
static void markUsed(const fs::path &path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

std::optional<Plan> DiskCache::load(Key key) const {
  if (maxBytes == 0)
    return std::nullopt;
  fs::path path = pathOf(key);
  // Volatile files are not mapped, so one that shrinks raises no SIGBUS.
  auto file = llvm::MemoryBuffer::getFile(path.native(), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  Result<Plan> plan = deserialize((*file)->getBuffer());
  if (!plan)
    return std::nullopt;
  markUsed(path);
  return std::move(*plan);
}

void DiskCache::store(Key key, const Plan &plan) const {
  if (maxBytes == 0 || llvm::sys::fs::create_directories(
                           directory.native(),
                           /*IgnoreExisting=*/true, llvm::sys::fs::owner_all))
    return;
  if (std::string bytes = serialize(plan); bytes.size() <= maxBytes) {
    fs::path path = pathOf(key);
    (void)writeAtomically(path, bytes);
    markUsed(path);
  }
  trim();
}

namespace {
struct CacheFile {
  fs::file_time_type lastUse;
  uint64_t bytes;
  fs::path path;
};
} // namespace

/// The entries and temporaries in \p directory, the most recently used first.
static std::vector<CacheFile> listOwnFiles(const fs::path &directory) {
  llvm::Regex ownName(R"(^[0-9a-f]{64}\.plan(\.[0-9a-f]{12}\.tmp)?$)");
  std::vector<CacheFile> files;
  std::error_code error;
  for (fs::directory_iterator file(directory, error), end;
       !error && file != end; file.increment(error)) {
    if (!ownName.match(file->path().filename().native()))
      continue;
    // Another process may have just removed it.
    std::error_code noTime, noSize;
    CacheFile found{file->last_write_time(noTime), file->file_size(noSize),
                    file->path()};
    if (!noTime && !noSize)
      files.push_back(std::move(found));
  }
  std::ranges::sort(files, std::greater(), &CacheFile::lastUse);
  return files;
}

void DiskCache::trim() const {
  auto staleBefore = fs::file_time_type::clock::now() - temporaryLifetime;
  uint64_t total = 0;
  for (const CacheFile &file : listOwnFiles(directory)) {
    bool isTemporary = file.path.extension() == ".tmp";
    if (!isTemporary)
      total += file.bytes;
    std::error_code ignored;
    if (isTemporary ? file.lastUse < staleBefore : total > maxBytes)
      fs::remove(file.path, ignored);
  }
}
