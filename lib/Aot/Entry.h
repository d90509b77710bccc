//===- Entry.h - One kernel of a library ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_AOT_ENTRY_H
#define HEDDLE_LIB_AOT_ENTRY_H

#include "heddle/Runtime/Signature.h"

namespace heddle {

/// What the header and the object file must agree on.
struct LibraryEntry {
  const Signature &signature;
  std::string plan;
  /// The C functions.
  std::string dense, strided;
  /// The plan's symbol, and that of a pointer that starts null. They hold the
  /// plan's hash, so a header links only with its own object file.
  std::string planSymbol, kernelSymbol;
};

std::string emitHeader(std::span<const LibraryEntry> entries);
/// An x86-64 ELF relocatable with no code.
std::string emitObject(std::span<const LibraryEntry> entries);

} // namespace heddle

#endif // HEDDLE_LIB_AOT_ENTRY_H
