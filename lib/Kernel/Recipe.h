//===- Recipe.h - A call, less its addresses and scalars ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_RECIPE_H
#define HEDDLE_LIB_KERNEL_RECIPE_H

#include "Context.h"
#include "Overlap.h"

namespace heddle {

class Binding;

/// The launches of one valid call, evaluated. It serves every call that differs
/// only in its scalars, and in addresses that are aligned alike. It never
/// changes, so threads share it.
class Recipe {
public:
  static Result<Recipe> prepare(Context &context, const LoadedCode &code,
                                const Signature &signature,
                                const Variant &variant, const Call &call);

  /// True only if \p tensors overlap in no way that the kernel forbids.
  bool isSurelyApart(std::span<const heddle_tensor> tensors) const;

  /// The context must be current.
  Status enqueue(std::span<const heddle_tensor> tensors, CUstream stream) const;

private:
  /// Two tensors, of which one is written, by the distance in bytes from the
  /// address of the first to that of the second.
  struct Pair {
    size_t first, second;
    /// The distances at which their ranges meet.
    ByteRange meeting;
    /// The distance in the call that was validated.
    int64_t validated;
    bool mayCoincide;
  };

  struct Operand {
    enum class Kind : uint8_t { Fixed, Address, Scalar, TensorMap };

    Kind kind = Kind::Fixed;
    unsigned buffer = 0;
    /// The address that a tensor map's value holds.
    void *encoded = nullptr;
  };

  struct Step {
    size_t number;
    int64_t blocks;
    std::vector<Operand> operands;
    std::vector<LaunchValue> values;
  };

  void findPairs(const Signature &signature, const Call &call);
  Status placeWorkspaces(Binding &binding, const Variant &variant);
  Status addStep(const Binding &binding, const Launch &launch, size_t number);
  Status enqueueSteps(std::span<const heddle_tensor> tensors,
                      CUdeviceptr workspace, CUstream stream) const;
  Status enqueueStep(const Step &step, void **addresses, CUstream stream) const;

  const CudaDriver *driver = nullptr;
  const CudaModule *module = nullptr;
  std::vector<Pair> pairs;
  std::vector<Step> steps;
  /// All the workspaces are parts of one allocation.
  CUmemoryPool pool = nullptr;
  int64_t workspaceBytes = 0;
  std::vector<int64_t> workspaceOffsets;
};

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_RECIPE_H
