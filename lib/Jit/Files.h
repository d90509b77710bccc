//===- Files.h - What the cache and the records share ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_JIT_FILES_H
#define HEDDLE_LIB_JIT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>

namespace heddle {

/// The user's cache directory. It is empty if the user has no home.
std::filesystem::path rootFromEnvironment();

/// 64 hexadecimal digits. The names of tuning records depend on it, so it must
/// never change.
std::string digestOf(llvm::ArrayRef<llvm::StringRef> parts);

std::error_code writeAtomically(const std::filesystem::path &path,
                                llvm::StringRef bytes);

} // namespace heddle

#endif // HEDDLE_LIB_JIT_FILES_H
