//===- Check.h - Compare results with the reference -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/checking.md explains the bound and the sample.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_REFERENCE_CHECK_H
#define HEDDLE_REFERENCE_CHECK_H

#include "heddle/Runtime/Call.h"

namespace heddle {
namespace ast {
struct Kernel;
} // namespace ast

struct CheckOptions {
  /// Chooses the sample's interior elements.
  uint64_t seed = 0;
  /// A result that takes more scalar operations than this is sampled.
  double exhaustiveWork = 2e9;
  size_t maxMismatches = 8;
};

/// One element of a result, beside what it should be.
struct Comparison {
  std::string tensor;
  std::vector<int64_t> position;
  double actual = 0;
  double expected = 0;
  /// The largest error that a correct device could make here.
  double bound = 0;
  /// The element still holds the poison.
  bool unwritten = false;

  /// Such as "C[3, 5] is 1.5, expected 1.25 within 0.004".
  std::string toString() const;
};

struct CheckReport {
  /// Elements of all results and `inout`s. Each is scanned for the poison.
  int64_t elements = 0;
  /// Those compared with the reference.
  int64_t compared = 0;
  /// Whether the work allowed only some rows of each sampled tile.
  bool hasPartialTiles = false;
  /// Those compared for which any value would do, as after a division by a sum
  /// that may be 0.
  int64_t unbounded = 0;
  /// Those that are wrong, including the unwritten.
  int64_t mismatched = 0;
  int64_t unwritten = 0;
  /// The largest error as a fraction of its bound, and where it is.
  double worstRatio = 0;
  std::optional<Comparison> worst;
  /// The first mismatches, by tensor and then in row-major order.
  std::vector<Comparison> mismatches;

  bool passed() const { return mismatched == 0; }
  bool sampled() const { return compared < elements; }
  /// One line, which starts with "check passed" or "check failed".
  std::string summary() const;
};

/// Compares what a device computed with the reference. All memory is the
/// host's, and none is written.
///
/// \p call holds the inputs and `inout`s as they were before the run; its
/// results are ignored. \p outputs has a view for each parameter: results and
/// `inout`s as the device left them, and anything for the others. Poison the
/// results before the run (see Tensors/Fill.h).
///
/// A mismatch is in the report. An error means that the reference itself
/// failed, as evaluateReference would.
Result<CheckReport> checkResults(const ast::Kernel &kernel, const Call &call,
                                 std::span<const TensorView> outputs,
                                 const CheckOptions &options = {});

} // namespace heddle

#endif // HEDDLE_REFERENCE_CHECK_H
