//===- Npy.h - NumPy's .npy files -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_NPY_H
#define HEDDLE_TENSORS_NPY_H

#include "heddle/Tensors/HostTensor.h"

#include "llvm/ADT/StringRef.h"

namespace heddle {

/// Reads a file of version 1 to 3, in either order and either endianness, and
/// converts it to \p type: floats round to a float type, and integers become
/// any type that holds all their values. Errors begin with the path.
Result<HostTensor> readNpy(llvm::StringRef path, ElementType type);

/// Writes the whole file, or leaves \p path as it was. Types that NumPy lacks
/// are saved as float32.
Status writeNpy(llvm::StringRef path, const TensorView &tensor);

} // namespace heddle

#endif // HEDDLE_TENSORS_NPY_H
