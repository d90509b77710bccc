//===- Classes.cpp - Which calls share a variant --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/Classes.h"

#include <algorithm>

using namespace heddle;

static constexpr int64_t largestBucket = 4096, largestTile = 256;

static int64_t coarsenAlignment(int64_t alignment, ElementType type) {
  if (alignment >= 16)
    return 16;
  int64_t element = byteSizeOf(type);
  return std::min(alignment,
                  alignment >= 4 ? std::max<int64_t>(4, element) : element);
}

static int64_t coarsenMultiple(int64_t multiple) {
  return multiple < 4 ? 1 : std::min<int64_t>(multiple, 16);
}

/// The least of 16, 64, 256 and 1024 that holds \p size, else 4096.
static int64_t bucketOf(int64_t size) {
  int64_t bucket = 16;
  while (bucket < size && bucket < largestBucket)
    bucket *= 4;
  return bucket;
}

static void markSizes(const SizeExpr &expression, std::vector<bool> &marks) {
  if (expression.kind == SizeExpr::Kind::Size)
    marks[expression.value] = true;
  for (const SizeExpr &operand : expression.operands)
    markSizes(operand, marks);
}

Assumptions heddle::classify(const Signature &signature, const Call &call) {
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
    size.hint = bucketOf(size.hint);
    // A large size that whole tiles cover needs no masks, which is worth a
    // class.
    if (size.hint < largestBucket || size.multipleOf < largestTile)
      size.multipleOf =
          isAlongUnitStride[s] ? coarsenMultiple(size.multipleOf) : 1;
  }
  return assumptions;
}
