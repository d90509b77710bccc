//===- ElementType.cpp - The language's element types ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/ElementType.h"

#include <iterator>

using namespace heddle;

namespace {
struct TypeFacts {
  std::string_view name;
  int64_t bytes;
  bool isFloat;
};
} // namespace

/// In the order of ElementType.
static constexpr TypeFacts typeFacts[] = {
    {"f64", 8, true},  {"f32", 4, true},    {"f16", 2, true},
    {"bf16", 2, true}, {"f8e4m3", 1, true}, {"f8e5m2", 1, true},
    {"i64", 8, false}, {"i32", 4, false},   {"i8", 1, false},
    {"u8", 1, false},  {"bool", 1, false}};
static_assert(std::size(typeFacts) ==
              static_cast<size_t>(ElementType::Bool) + 1);

static const TypeFacts &factsOf(ElementType type) {
  return typeFacts[static_cast<size_t>(type)];
}

std::string_view heddle::nameOf(ElementType type) { return factsOf(type).name; }

std::optional<ElementType> heddle::parseElementType(std::string_view name) {
  for (size_t i = 0; i < std::size(typeFacts); ++i)
    if (typeFacts[i].name == name)
      return static_cast<ElementType>(i);
  return std::nullopt;
}

int64_t heddle::byteSizeOf(ElementType type) { return factsOf(type).bytes; }

bool heddle::isFloat(ElementType type) { return factsOf(type).isFloat; }
