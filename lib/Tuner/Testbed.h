//===- Testbed.h - Runs candidates on scratch buffers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TUNER_TESTBED_H
#define HEDDLE_LIB_TUNER_TESTBED_H

#include "heddle/Runtime/Executor.h"
#include "heddle/Runtime/Kernel.h"

#include "llvm/ADT/ArrayRef.h"

namespace heddle {

/// One call, with its results and `inout`s moved to buffers of the same strides
/// and alignment. A cost is as in Trial.
class Testbed {
public:
  Testbed(const Site &site, Call call) : site(site), call(std::move(call)) {}

  /// Makes the buffers. Call it first.
  Status setUp(const Signature &signature);
  /// Checks \p plan against the first that was measured, and gives its cost.
  Result<double> measure(const Plan &plan);
  /// Gives closer costs of plans that have been measured, on a GPU.
  Result<std::vector<double>> race(llvm::ArrayRef<const Plan *> plans);

private:
  struct Buffer {
    std::string name;
    size_t number;
    Owned<void> memory;
    /// The bytes that the tensor spans in `memory`.
    char *start;
    int64_t bytes;
    /// `initial` is empty for a result, and `expected` until the first run.
    std::vector<char> initial, expected, actual;
  };

  Status reset(const Buffer &buffer);
  Status check(Buffer &buffer);

  Site site;
  Call call;
  std::vector<Buffer> buffers;
};

} // namespace heddle

#endif // HEDDLE_LIB_TUNER_TESTBED_H
