//===- Arguments.h - A call's tensors on the host -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_ARGUMENTS_H
#define HEDDLE_DRIVER_ARGUMENTS_H

#include "heddle/Driver/KernelFile.h"
#include "heddle/Driver/Placement.h"

namespace heddle {

/// What a user says about a call. The maps go by parameter name.
struct ArgumentOptions {
  /// The path of a tensor's .npy file, or the text of a scalar.
  std::map<std::string, std::string> values;
  std::map<std::string, Placement> placements;
  NamedSizes sizes;
  /// Whether to fill the inputs that have no value.
  bool random = false;
  uint64_t seed = 0;
};

/// The state before a run: inputs hold their values, and results the poison.
struct Arguments {
  std::vector<int64_t> sizes;
  /// In the order of Signature::parameters.
  std::vector<PlacedTensor> tensors;

  Call call() const;
};

/// The results and `inout`s after a run, by parameter number.
using Outputs = std::map<size_t, PlacedTensor>;

/// Gives arguments whose call has passed validateCall.
Result<Arguments> makeArguments(const KernelFile &file,
                                const ArgumentOptions &options);

/// Copies the tensors that a run writes.
Result<Outputs> cloneOutputs(const Signature &signature,
                             const Arguments &arguments);

/// The number of the parameter \p name, among those that \p qualifies. The
/// error lists them, and calls one a \p noun.
Result<size_t>
findParameter(const Signature &signature, llvm::StringRef name,
              llvm::StringRef noun,
              llvm::function_ref<bool(const Parameter &)> qualifies);

} // namespace heddle

#endif // HEDDLE_DRIVER_ARGUMENTS_H
