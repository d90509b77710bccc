//===- Precompiled.cpp - Kernels that were compiled ahead of time ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "heddle/Runtime/Kernel.h"
#include "heddle/Runtime/PlanFormat.h"

using namespace heddle;

namespace {
class Precompiled final : public VariantSource {
public:
  explicit Precompiled(Plan plan) : declared(std::move(plan.signature)) {
    for (Variant &variant : plan.variants)
      variants.push_back(std::make_shared<const Variant>(std::move(variant)));
  }

  const Signature &signature() const override { return declared; }

  Result<std::shared_ptr<const Variant>>
  variantFor(const Call &call, const DeviceInfo &device,
             const Assembler &) override {
    // The last variant is the most general, so its objection is the one to
    // give.
    Status status = makeError("it has none");
    for (const std::shared_ptr<const Variant> &variant : variants) {
      status = checkFit(*variant, device);
      if (status)
        status = admits(variant->guard, declared, call);
      if (status)
        return variant;
    }
    return makeError("no compiled variant of '", declared.name,
                     "' serves this call: ", status.error().message);
  }

private:
  Signature declared;
  std::vector<std::shared_ptr<const Variant>> variants;
};
} // namespace

heddle_error *heddle_kernel_from_plan(const void *plan, size_t bytes,
                                      heddle_kernel **kernel) {
  return guarded([&]() -> Status {
    if (!plan || !kernel)
      return makeError(
          "heddle_kernel_from_plan needs a plan, and a place for the kernel");
    *kernel = nullptr;
    Result<Plan> read = deserialize({static_cast<const char *>(plan), bytes});
    if (!read)
      return read.error();
    *kernel = createKernel(std::make_unique<Precompiled>(std::move(*read)));
    return {};
  });
}
