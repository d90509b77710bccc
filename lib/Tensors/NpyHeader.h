//===- NpyHeader.h - The header of a .npy file ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TENSORS_NPYHEADER_H
#define HEDDLE_LIB_TENSORS_NPYHEADER_H

#include "heddle/Runtime/Error.h"

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace heddle {

struct NpyHeader {
  enum class Kind : char {
    Float = 'f',
    Signed = 'i',
    Unsigned = 'u',
    Bool = 'b'
  };

  Kind kind = Kind::Float;
  int64_t itemSize = 4;
  bool isBigEndian = false;
  bool isFortranOrder = false;
  std::vector<int64_t> shape;

  /// Reads the header and removes it from the front of \p file.
  static Result<NpyHeader> consume(llvm::StringRef &file);
  /// Everything that precedes the data in a file.
  std::string serialize() const;
  /// NumPy's name for the element type, such as "float32".
  std::string typeName() const;
};

} // namespace heddle

#endif // HEDDLE_LIB_TENSORS_NPYHEADER_H
