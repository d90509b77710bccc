//===- Assumptions.h - What a variant may rely on -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_ASSUMPTIONS_H
#define HEDDLE_RUNTIME_ASSUMPTIONS_H

#include "heddle/Runtime/Call.h"

namespace heddle {

struct SizeAssumption {
  /// The size itself, where it is compiled in.
  std::optional<int64_t> exact;
  /// A power of two that divides the size, at most 256.
  int64_t multipleOf = 1;
  /// A typical value. It steers the heuristic and promises nothing.
  int64_t hint = 4096;
  /// Bounds, which let a row of this length be held on chip, and most of it be
  /// read without masks.
  std::optional<int64_t> atMost;
  int64_t atLeast = 0;

  bool operator==(const SizeAssumption &) const = default;
};

struct TensorAssumption {
  /// The dimension whose stride is 1, if there is one.
  std::optional<unsigned> unitDimension;
  /// A power of two, at most 16, that divides the address and every other
  /// stride, in bytes. 16 also promises that those strides are positive and
  /// below 2^40 bytes, as tensor maps need.
  int64_t alignment = 1;

  bool operator==(const TensorAssumption &) const = default;
};

/// The class of calls that one variant of a kernel serves.
struct Assumptions {
  /// In the order of Signature::sizes.
  std::vector<SizeAssumption> sizes;
  /// In the order of Signature::parameters; a scalar's entry means nothing.
  std::vector<TensorAssumption> tensors;
  /// Whether every size and dimension is below 2^30, so that coordinates fit
  /// in 32 bits.
  bool narrowIndices = false;
  /// Whether every element of every tensor is within 2^30 elements of its
  /// first, so that offsets fit in 32 bits too.
  bool narrowOffsets = false;

  bool operator==(const Assumptions &) const = default;
};

/// The most that can be assumed about \p call. Sizes in \p exact are compiled
/// in. A stride that goes into no address (see TensorView::usesStride) meets
/// any assumption, and so does the address of an empty tensor.
Assumptions assumeCall(const Signature &signature, const Call &call,
                       const NamedSizes &exact);

/// Assumptions for compiling with no call at hand: dense row-major tensors
/// whose rows are 16-byte aligned, unless \p exact sizes make dense rows
/// unaligned.
Result<Assumptions> assumeRowMajor(const Signature &signature,
                                   const NamedSizes &exact);

/// Succeeds if \p call is in the class, or says which assumption it breaks.
Status admits(const Assumptions &assumptions, const Signature &signature,
              const Call &call);

/// The strides to launch with: those of \p view, with the unused ones replaced
/// by what \p assumption promises of them.
std::vector<int64_t> stridesUnder(const TensorAssumption &assumption,
                                  const TensorView &view);

} // namespace heddle

#endif // HEDDLE_RUNTIME_ASSUMPTIONS_H
