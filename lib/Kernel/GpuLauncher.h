//===- GpuLauncher.h - Launches on tensors in a GPU's memory --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_KERNEL_GPULAUNCHER_H
#define HEDDLE_LIB_KERNEL_GPULAUNCHER_H

#include "Arguments.h"
#include "Variants.h"

#include <unordered_map>

namespace heddle {

class Context;
class Recipe;
struct LoadedCode;

/// Remembers a recipe for each kind of call that it has met lately, so that
/// the next call of that kind evaluates nothing and allocates nothing.
class GpuLauncher {
public:
  explicit GpuLauncher(Variants &variants) : variants(variants) {}

  /// The \p arguments have been checked, and are on GPU \p ordinal.
  Status launch(Arguments arguments, int ordinal, void *stream);
  Result<std::string> tune(Arguments arguments, int ordinal, void *stream,
                           const TuningOptions &options);
  /// Makes every call ask for its variant again.
  void forget();

private:
  struct Entry;
  using Key = std::span<const int64_t>;

  std::shared_ptr<const Entry> recall(Key key);
  Result<std::shared_ptr<const Entry>> learn(Key key, Context &context,
                                             const Call &call);
  Result<const LoadedCode *> load(Context &context, const Variant &variant);

  Variants &variants;
  /// Never held while compiling, loading or launching.
  std::mutex mutex;
  /// By the hash of the key.
  std::unordered_map<uint64_t, std::shared_ptr<const Entry>> entries;
  std::map<std::pair<Context *, const Variant *>, const LoadedCode *> loaded;
};

} // namespace heddle

#endif // HEDDLE_LIB_KERNEL_GPULAUNCHER_H
