//===- ElementType.h - The language's element types -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_ELEMENTTYPE_H
#define HEDDLE_RUNTIME_ELEMENTTYPE_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle {

enum class ElementType : uint8_t {
  F64,
  F32,
  F16,
  BF16,
  F8E4M3,
  F8E5M2,
  I64,
  I32,
  I8,
  U8,
  Bool
};

/// The type's name in the language, such as "bf16".
std::string_view nameOf(ElementType type);
std::optional<ElementType> parseElementType(std::string_view name);
/// Bytes in memory; a bool takes one.
int64_t byteSizeOf(ElementType type);
bool isFloat(ElementType type);

} // namespace heddle

#endif // HEDDLE_RUNTIME_ELEMENTTYPE_H
