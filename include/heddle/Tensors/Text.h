//===- Text.h - Tensors and scalars as text -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TENSORS_TEXT_H
#define HEDDLE_TENSORS_TEXT_H

#include "heddle/Tensors/HostTensor.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace heddle {

/// Parses the `0.5` of `alpha=0.5` into a tensor of rank 0. The error quotes
/// the text and names the type, but not the argument.
Result<HostTensor> parseScalar(llvm::StringRef text, ElementType type);

/// Such as "bf16[64, 32]", or "f32" for rank 0.
std::string formatType(ElementType type, std::span<const int64_t> shape);

/// Such as "[64, 32]".
std::string formatSubscripts(std::span<const int64_t> subscripts);

/// The shortest text that reads back as this value of \p type.
std::string formatElement(ElementType type, const void *element);

/// Prints `name: type[shape] = ` and the values, with the middle of each long
/// dimension left out, and ends the line.
void printBrief(llvm::raw_ostream &os, llvm::StringRef name,
                const TensorView &tensor);

} // namespace heddle

#endif // HEDDLE_TENSORS_TEXT_H
