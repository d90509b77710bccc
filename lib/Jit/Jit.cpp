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
#include "heddle/Tuner/Tuner.h"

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
  std::string gpu;

  bool operator==(const VariantKey &) const = default;
};

class Jit final : public VariantSource {
public:
  Jit(const ast::Program &program, const ast::Kernel &kernel, DiskCache cache,
      TuningRecords records)
      : source{program.fileName, program.text},
        located(locateRequirements(program, kernel)),
        isRowLength(findRowLengths(kernel)), cache(std::move(cache)),
        records(std::move(records)) {}

  const Signature &signature() const override { return located; }

  Result<std::shared_ptr<const Variant>>
  variantFor(const Call &call, const DeviceInfo &device,
             const Assembler &assembler) override;
  Result<Winner> tune(const Call &call, const Site &site,
                      const TuningOptions &options) const override;
  void adopt(const Call &call, const DeviceInfo &device,
             const Winner &winner) override;

private:
  Result<VariantKey> keyOf(const Call &call, const DeviceInfo &device,
                           const Assembler &assembler) const;
  RecordKey recordKeyOf(const VariantKey &key) const {
    return {source.text, located, key.gpu, key.architecture, key.assumptions};
  }
  /// Empty if there is none that can be read.
  std::string recordedSchedule(const VariantKey &key) const {
    Result<std::string> schedule = records.load(recordKeyOf(key));
    return schedule ? *schedule : "";
  }
  CompileRequest requestFor(const VariantKey &key,
                            const std::string &schedule) const {
    return {.source = source,
            .kernel = located.name,
            .architecture = key.architecture,
            .assumptions = key.assumptions,
            .schedule = schedule};
  }
  Result<Plan> loadOrCompile(const VariantKey &key, const std::string &schedule,
                             const Assembler &assembler) const;
  Result<Plan> compile(const VariantKey &key, const std::string &schedule,
                       const Assembler &assembler) const;

  SourceText source;
  Signature located;
  std::vector<bool> isRowLength;
  DiskCache cache;
  TuningRecords records;
  /// These hold even where a record could not be written.
  std::map<RecordKey, std::string> adopted;
  std::vector<std::pair<VariantKey, std::shared_ptr<const Variant>>> variants;
};
} // namespace

Result<Plan> Jit::compile(const VariantKey &key, const std::string &schedule,
                          const Assembler &assembler) const {
  Result<Plan> plan = compileToPlan(requestFor(key, schedule));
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
                                const std::string &schedule,
                                const Assembler &assembler) const {
  // A plan without code spells out the kernel's name, the class, the
  // architecture and the version of the format.
  std::string outline =
      serialize({located, {Variant{key.assumptions, key.architecture}}});
  llvm::StringRef cacheKey[] = {source.name, source.text, outline,
                                key.assembler, schedule};
  if (std::optional<Plan> plan = cache.load(cacheKey);
      plan && plan->variants.size() == 1)
    return std::move(*plan);
  Result<Plan> plan = compile(key, schedule, assembler);
  if (plan)
    cache.store(cacheKey, *plan);
  return plan;
}

Result<VariantKey> Jit::keyOf(const Call &call, const DeviceInfo &device,
                              const Assembler &assembler) const {
  Result<std::string> architecture =
      architectureForDevice(device.major, device.minor);
  if (!architecture)
    return architecture.error();
  return VariantKey{classify(located, isRowLength, call), *architecture,
                    assembler.identity, device.name};
}

Result<std::shared_ptr<const Variant>>
Jit::variantFor(const Call &call, const DeviceInfo &device,
                const Assembler &assembler) {
  Result<VariantKey> key = keyOf(call, device, assembler);
  if (!key)
    return key.error();
  for (const auto &[known, variant] : variants)
    if (known == *key)
      return variant;

  auto found = adopted.find(recordKeyOf(*key));
  std::string schedule =
      found != adopted.end() ? found->second : recordedSchedule(*key);
  Result<Plan> plan = loadOrCompile(*key, schedule, assembler);
  // A record may be older than a limit of this release.
  if (!plan && !schedule.empty())
    plan = loadOrCompile(*key, "", assembler);
  if (!plan)
    return plan.error();
  auto variant =
      std::make_shared<const Variant>(std::move(plan->variants.front()));
  variants.emplace_back(std::move(*key), variant);
  return variant;
}

Result<Winner> Jit::tune(const Call &call, const Site &site,
                         const TuningOptions &options) const {
  Result<VariantKey> key = keyOf(call, site.device.info(), site.assembler);
  if (!key)
    return key.error();
  Result<Tuning> tuning = heddle::tune(requestFor(*key, ""), call, site,
                                       options, recordedSchedule(*key));
  if (!tuning)
    return tuning.error();
  if (Status status = records.store(recordKeyOf(*key), tuning->winner);
      !status && options.progress)
    options.progress("only this kernel keeps the winner: " +
                     status.error().message);
  return tuning->winner;
}

void Jit::adopt(const Call &call, const DeviceInfo &device,
                const Winner &winner) {
  Result<VariantKey> key = keyOf(call, device, {});
  if (!key)
    return;
  RecordKey tuned = recordKeyOf(*key);
  adopted[tuned] = winner.isUntuned ? "" : winner.schedule;
  std::erase_if(variants, [&](const auto &entry) {
    return recordKeyOf(entry.first) == tuned;
  });
}

std::unique_ptr<VariantSource> heddle::createJit(const ast::Program &program,
                                                 const ast::Kernel &kernel,
                                                 DiskCache cache,
                                                 TuningRecords records) {
  return std::make_unique<Jit>(program, kernel, std::move(cache),
                               std::move(records));
}
