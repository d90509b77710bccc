//===- Classes.cpp - Which calls share a variant --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/Classes.h"

#include <algorithm>
#include <bit>

using namespace heddle;

static constexpr int64_t largeBucket = 2048, largestTile = 256;
static constexpr int64_t largestBucket = int64_t(1) << 62;
/// No longer row is held on chip.
static constexpr int64_t longestRow = 262144;

static int64_t coarsenAlignment(int64_t alignment, ElementType type) {
  if (alignment >= 16)
    return 16;
  int64_t element = byteSizeOf(type);
  if (alignment == 8 && element == 4)
    return 8;
  return std::min(alignment,
                  alignment >= 4 ? std::max<int64_t>(4, element) : element);
}

static int64_t coarsenMultiple(int64_t multiple) {
  return multiple < 4 ? 1 : std::min<int64_t>(multiple, 16);
}

/// The least power of 2, from 16 on, that holds \p size.
static int64_t bucketOf(int64_t size) {
  int64_t bucket = 16;
  while (bucket < size && bucket < largestBucket)
    bucket *= 2;
  return bucket;
}

/// A row takes its whole bucket on chip, so the steps between powers of two
/// get finer as rows get longer.
static int64_t rowBucketOf(int64_t size) {
  auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size)));
  if (power > 4096 && size <= power / 8 * 5)
    return power / 8 * 5;
  if (power > 64 && size <= power / 4 * 3)
    return power / 4 * 3;
  return power;
}

static int64_t leastInRowBucket(int64_t bucket) {
  // Buckets end at eighths of a power of two.
  int64_t step = std::max<int64_t>(std::bit_ceil(uint64_t(bucket)) / 8, 1),
          below = bucket;
  while (below >= 0 && rowBucketOf(below) == bucket)
    below -= step;
  return below + 1;
}

static void markSizes(const SizeExpr &expression, std::vector<bool> &marks) {
  if (expression.kind == SizeExpr::Kind::Size)
    marks[expression.value] = true;
  for (const SizeExpr &operand : expression.operands)
    markSizes(operand, marks);
}

Assumptions heddle::classify(const Signature &signature,
                             const std::vector<bool> &isRowLength,
                             const Call &call) {
  Assumptions assumptions = assumeCall(signature, call, {});
  // Vectors run along unit strides, so only there does divisibility widen them.
  std::vector<bool> isAlongUnitStride(signature.sizes.size());
  for (size_t p = 0; p < signature.parameters.size(); ++p) {
    const Parameter &parameter = signature.parameters[p];
    TensorAssumption &tensor = assumptions.tensors[p];
    tensor.alignment = coarsenAlignment(tensor.alignment, parameter.type);
    if (tensor.unitDimension)
      markSizes(parameter.shape[*tensor.unitDimension], isAlongUnitStride);
  }
  for (size_t s = 0; s < signature.sizes.size(); ++s) {
    SizeAssumption &size = assumptions.sizes[s];
    size.hint = bucketOf(call.sizes[s]);
    size.atMost.reset();
    size.atLeast = 0;
    // A large size that whole tiles cover needs no masks, which is worth a
    // class.
    if (size.hint < largeBucket || size.multipleOf < largestTile)
      size.multipleOf =
          isAlongUnitStride[s] ? coarsenMultiple(size.multipleOf) : 1;
    if (isRowLength[s] && call.sizes[s] <= longestRow) {
      size.atMost = size.hint = rowBucketOf(call.sizes[s]);
      size.atLeast = leastInRowBucket(size.hint);
    }
  }
  return assumptions;
}
