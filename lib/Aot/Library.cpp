//===- Library.cpp - The names and files of a library ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Aot/Library.h"

#include "Entry.h"
#include "heddle/Runtime/PlanFormat.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace heddle;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

Result<LibraryPaths> LibraryPaths::parse(StringRef output) {
  output.consume_back(".o");
  StringRef name = llvm::sys::path::filename(output);
  if (output == "-" || llvm::is_contained({"", ".", "..", "/"}, name))
    return makeError("a library is two files, NAME.h and NAME.o, so it needs "
                     "-o DIR/NAME");
  return LibraryPaths{name.str(), output.str() + ".h", output.str() + ".o"};
}

/// `LIBRARY_KERNEL`, as an identifier outside the names of Heddle, of the
/// header's variables, and of C's implementation.
static std::string functionName(StringRef library, StringRef kernel) {
  std::string name = (library + "_" + kernel).str();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  std::string firstWord = StringRef(name).split('_').first.lower();
  bool isOurs = llvm::is_contained(
      {"heddle", "arg", "scalar", "shape", "tensor"}, firstWord);
  return isOurs || !llvm::isAlpha(name.front()) ? "lib" + name : name;
}

/// Whether \p name, which has an underscore, may be a keyword, or a type or
/// macro of the headers that we include.
static bool isReserved(StringRef name) {
  auto hasSuffix = [&](StringRef suffix) { return name.ends_with(suffix); };
  return llvm::any_of(
             std::array{"_t", "_cast", "_eq", "_MIN", "_MAX", "_WIDTH", "_C"},
             hasSuffix) ||
         llvm::is_contained({"static_assert", "thread_local", "typeof_unqual",
                             "co_await", "co_return", "co_yield",
                             "contract_assert"},
                            name);
}

static Result<std::vector<LibraryEntry>>
makeEntries(StringRef library, std::span<const Plan> plans) {
  llvm::StringSet<> taken;
  auto claim = [&](std::string name) {
    while (isReserved(name) || !taken.insert(name).second)
      name += '_';
    return name;
  };

  std::vector<LibraryEntry> entries;
  for (const Plan &plan : plans) {
    entries.push_back({plan.signature, serialize(plan),
                       claim(functionName(library, plan.signature.name))});
    if (Result<Plan> read = deserialize(entries.back().plan); !read)
      return makeError("kernel '", plan.signature.name,
                       "' cannot go into a library: ", read.error().message);
  }
  // The kernels' own names have had the first choice.
  for (LibraryEntry &entry : entries) {
    entry.strided = claim(entry.dense + "_strided");
    std::string id = concat(
        entry.dense, "_", llvm::utohexstr(llvm::xxh3_64bits(entry.plan), true));
    entry.planSymbol = "heddle_plan_" + id;
    entry.kernelSymbol = "heddle_opened_" + id;
  }
  return entries;
}

/// Writes a temporary file beside \p path, and names it in \p staged.
static std::error_code stage(const std::string &path, StringRef contents,
                             llvm::SmallString<128> &staged) {
  if (fs::is_directory(path))
    return std::make_error_code(std::errc::is_a_directory);
  // Only the suffix is a pattern: the path may have percent signs of its own.
  llvm::SmallString<16> suffix;
  fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  std::string name = path + suffix.c_str();
  std::error_code code;
  llvm::raw_fd_ostream os(name, code, fs::CD_CreateNew);
  if (code)
    return code;
  staged = name;
  os << contents;
  os.close();
  code = os.error();
  os.clear_error();
  return code;
}

Status heddle::writeLibrary(const LibraryPaths &paths,
                            std::span<const Plan> plans) {
  Result<std::vector<LibraryEntry>> entries = makeEntries(paths.name, plans);
  if (!entries)
    return entries.error();
  struct File {
    std::string path, contents;
    llvm::SmallString<128> staged;
  } files[] = {{paths.object, emitObject(*entries)},
               {paths.header, emitHeader(*entries)}};
  llvm::scope_exit discard([&] {
    for (const File &file : files)
      if (!file.staged.empty())
        std::ignore = fs::remove(file.staged);
  });

  for (File &file : files)
    if (std::error_code code = stage(file.path, file.contents, file.staged))
      return makeError("cannot write ", file.path, ": ", code.message());
  for (const File &file : files)
    if (std::error_code code = fs::rename(file.staged, file.path))
      return makeError("cannot write ", file.path, ": ", code.message());
  return {};
}
