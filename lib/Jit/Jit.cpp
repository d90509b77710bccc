//===- Jit.cpp - Variants compiled as calls need them ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/Jit.h"

#include "heddle/Compiler/Compiler.h"
#include "heddle/Frontend/Frontend.h"
#include "heddle/Jit/Classes.h"
#include "heddle/Jit/RowLengths.h"
#include "heddle/Runtime/PlanFormat.h"

using namespace heddle;

/// The kernel's signature, with requirements that fail as whole diagnostics.
static Signature locateRequirements(const ast::Program &program,
                                    const ast::Kernel &kernel) {
  Signature signature = kernel.signature;
  // Such a name would be taken for the place of a value.
  if (llvm::StringRef(program.fileName).contains("{}"))
    return signature;
  for (size_t r = 0; r < signature.requirements.size(); ++r) {
    std::string &message = signature.requirements[r].message;
    message = renderError(program, kernel.requirementLocations[r], message);
  }
  return signature;
}

namespace {
/// All that tells one kernel's variants apart.
struct VariantKey {
  Assumptions assumptions;
  std::string architecture;
  std::string assembler;

  bool operator==(const VariantKey &) const = default;
};

class Jit final : public VariantSource {
public:
  Jit(const ast::Program &program, const ast::Kernel &kernel, DiskCache cache)
      : source{program.fileName, program.text},
        located(locateRequirements(program, kernel)),
        isRowLength(findRowLengths(kernel)), cache(std::move(cache)) {}

  const Signature &signature() const override { return located; }

  Result<std::shared_ptr<const Variant>>
  variantFor(const Call &call, const DeviceInfo &device,
             const Assembler &assembler) override;

private:
  Result<Plan> loadOrCompile(const VariantKey &key,
                             const Assembler &assembler) const;
  Result<Plan> compile(const VariantKey &key, const Assembler &assembler) const;

  SourceText source;
  Signature located;
  std::vector<bool> isRowLength;
  DiskCache cache;
  std::vector<std::pair<VariantKey, std::shared_ptr<const Variant>>> variants;
};
} // namespace

Result<Plan> Jit::compile(const VariantKey &key,
                          const Assembler &assembler) const {
  Result<Plan> plan = compileToPlan({.source = source,
                                     .kernel = located.name,
                                     .architecture = key.architecture,
                                     .assumptions = key.assumptions});
  if (!plan || !assembler.assemble)
    return plan;
  Variant &variant = plan->variants.front();
  Result<std::string> cubin = assembler.assemble(variant.ptx);
  if (!cubin)
    return cubin.error();
  variant.cubin = std::move(*cubin);
  return plan;
}

Result<Plan> Jit::loadOrCompile(const VariantKey &key,
                                const Assembler &assembler) const {
  // A plan without code spells out the kernel's name, the class, the
  // architecture and the version of the format.
  std::string outline =
      serialize({located, {Variant{key.assumptions, key.architecture}}});
  llvm::StringRef cacheKey[] = {source.name, source.text, outline,
                                key.assembler};
  if (std::optional<Plan> plan = cache.load(cacheKey);
      plan && plan->variants.size() == 1)
    return std::move(*plan);
  Result<Plan> plan = compile(key, assembler);
  if (plan)
    cache.store(cacheKey, *plan);
  return plan;
}

Result<std::shared_ptr<const Variant>>
Jit::variantFor(const Call &call, const DeviceInfo &device,
                const Assembler &assembler) {
  Result<std::string> architecture =
      architectureForDevice(device.major, device.minor);
  if (!architecture)
    return architecture.error();
  VariantKey key{classify(located, isRowLength, call), *architecture,
                 assembler.identity};
  for (const auto &[known, variant] : variants)
    if (known == key)
      return variant;

  Result<Plan> plan = loadOrCompile(key, assembler);
  if (!plan)
    return plan.error();
  auto variant =
      std::make_shared<const Variant>(std::move(plan->variants.front()));
  variants.emplace_back(std::move(key), variant);
  return variant;
}

std::unique_ptr<VariantSource> heddle::createJit(const ast::Program &program,
                                                 const ast::Kernel &kernel,
                                                 DiskCache cache) {
  return std::make_unique<Jit>(program, kernel, std::move(cache));
}
