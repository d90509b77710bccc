//===- Files.cpp - What the cache and the records share -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;
namespace fs = std::filesystem;

fs::path heddle::rootFromEnvironment() {
  if (StringRef root = std::getenv("HEDDLE_CACHE_DIR"); !root.empty())
    return root.str();
  if (StringRef root = std::getenv("XDG_CACHE_HOME"); root.starts_with("/"))
    return fs::path(root.str()) / "heddle";
  llvm::SmallString<128> home;
  if (!llvm::sys::path::home_directory(home) || home.empty())
    return {};
  return fs::path(home.c_str()) / ".cache/heddle";
}

std::string heddle::digestOf(llvm::ArrayRef<StringRef> parts) {
  llvm::BLAKE3 hasher;
  // With their lengths, so that parts cannot run into each other.
  for (StringRef part : parts) {
    hasher.update(std::to_string(part.size()) + ":");
    hasher.update(part);
  }
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// LLVM's TempFile would install signal handlers in the host's process.
std::error_code heddle::writeAtomically(const fs::path &path, StringRef bytes) {
  llvm::SmallString<32> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%%%%%.tmp", suffix,
                                  /*MakeAbsolute=*/false);
  fs::path temporary = path.native() + suffix.c_str();
  std::error_code error;
  llvm::raw_fd_ostream out(temporary.native(), error,
                           llvm::sys::fs::CD_CreateNew);
  if (error)
    return error;
  out << bytes;
  out.close();
  error = out.error();
  out.clear_error();
  if (!error)
    fs::rename(temporary, path, error);
  if (std::error_code ignored; error)
    fs::remove(temporary, ignored);
  return error;
}
