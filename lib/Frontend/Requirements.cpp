//===- Requirements.cpp - Conditions checked before launch ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Requirements.h"
#include "Sizes.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {

void addRequirement(ast::Kernel &kernel, Diagnostics &diagnostics,
                    Requirement requirement, Location location) {
  if (std::optional<int64_t> holds = sizes::constantOf(requirement.condition)) {
    if (*holds == 0)
      diagnostics.error(location,
                        explain(requirement, kernel.signature, std::nullopt));
    return;
  }
  if (llvm::any_of(kernel.signature.requirements,
                   [&](const Requirement &known) {
                     return known.condition == requirement.condition;
                   }))
    return;
  kernel.signature.requirements.push_back(std::move(requirement));
  kernel.requirementLocations.push_back(location);
}

std::string explain(const Requirement &requirement, const Signature &signature,
                    std::optional<std::span<const int64_t>> sizes) {
  std::string text;
  StringRef rest = requirement.message;
  for (const SizeExpr &value : requirement.values) {
    auto [before, after] = rest.split("{}");
    text += before;
    text += sizes ? std::to_string(value.evaluate({*sizes}))
                  : value.toString(signature.sizes);
    rest = after;
  }
  return text + rest.str();
}

std::string describeDimension(const ast::Kernel &kernel, unsigned tensor,
                              unsigned dimension) {
  const SizeExpr &extent = kernel.tensors[tensor].shape[dimension];
  std::string text = "dimension " + std::to_string(dimension) + " of " +
                     quote(kernel.tensors[tensor].name);
  return sizes::constantOf(extent)
             ? text
             : text + " (" + extent.toString(kernel.signature.sizes) + ")";
}

} // namespace heddle::frontend
