//===- Scope.cpp - The names of one kernel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scope.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {

bool Scope::declare(StringRef name, Symbol symbol) {
  auto [entry, isNew] = symbols.try_emplace(name, symbol);
  if (!isNew) {
    diagnostics.error(symbol.location, quote(name) + " is already " +
                                           describe(entry->second) +
                                           "; choose another name");
    diagnostics.note(entry->second.location, "it is declared here");
  }
  return isNew;
}

Symbol *Scope::find(StringRef name) {
  auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : &found->second;
}

StringRef Scope::describe(const Symbol &symbol) const {
  // In the order of ast::Tensor::Role.
  static constexpr StringRef roles[] = {"an input", "a scalar", "an 'inout'",
                                        "a result", "a 'let'"};
  switch (symbol.kind) {
  case Symbol::Kind::Size:
    return "a size";
  case Symbol::Kind::Index:
    return "an index";
  case Symbol::Kind::Broken:
    return "declared";
  default:
    return roles[static_cast<int>(kernel.tensors[symbol.number].role)];
  }
}

std::string Scope::suggestFor(StringRef name) const {
  std::vector<std::string> names;
  for (StringRef known : symbols.keys())
    names.push_back(known.str());
  llvm::sort(names);
  return suggest(name, names);
}

} // namespace heddle::frontend
