//===- Assumptions.cpp - What a variant may rely on -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Assumptions.h"

#include <algorithm>
#include <cstdlib>

using namespace heddle;

static constexpr int64_t maxAlignment = 16;
static constexpr int64_t maxMultiple = 256;
static constexpr int64_t narrowLimit = int64_t(1) << 30;
static constexpr int64_t tensorMapStrideLimit = int64_t(1) << 40;

/// The greatest power of two that divides both; \p limit is one itself.
static int64_t powerOfTwoIn(uint64_t value, int64_t limit) {
  value |= static_cast<uint64_t>(limit);
  return static_cast<int64_t>(value & -value);
}

static int64_t alignmentOfStride(int64_t stride, ElementType type) {
  int64_t bytes = byteSizeOf(type);
  bool suitsTensorMaps = stride > 0 && stride < tensorMapStrideLimit / bytes;
  return powerOfTwoIn(static_cast<uint64_t>(stride) * bytes,
                      suitsTensorMaps ? maxAlignment : maxAlignment / 2);
}

static int64_t alignmentOf(const TensorView &view,
                           std::optional<unsigned> unitDimension) {
  if (view.isEmpty())
    return maxAlignment;
  int64_t alignment =
      powerOfTwoIn(reinterpret_cast<uintptr_t>(view.data), maxAlignment);
  for (unsigned d = 0; d < view.shape.size(); ++d)
    if (d != unitDimension && view.usesStride(d))
      alignment =
          std::min(alignment, alignmentOfStride(view.strides[d], view.type));
  return alignment;
}

/// Prefers a dimension that really is contiguous: that keeps its stride out of
/// the alignment.
static std::optional<unsigned> findUnitDimension(const TensorView &view) {
  std::optional<unsigned> contiguous, unused;
  for (unsigned d = 0; d < view.shape.size(); ++d) {
    if (!view.usesStride(d))
      unused = d;
    else if (view.strides[d] == 1)
      contiguous = d;
  }
  return contiguous ? contiguous : unused;
}

static bool hasNarrowIndices(const Call &call) {
  auto isNarrow = [](int64_t extent) { return extent < narrowLimit; };
  return std::ranges::all_of(call.sizes, isNarrow) &&
         std::ranges::all_of(call.arguments, [&](const TensorView &view) {
           return std::ranges::all_of(view.shape, isNarrow);
         });
}

static bool hasNarrowOffsets(const TensorView &view) {
  int64_t span = 0;
  for (unsigned d = 0; d < view.shape.size(); ++d) {
    if (!view.usesStride(d))
      continue;
    // With each factor cut off at the limit, nothing overflows.
    int64_t stride = std::clamp(view.strides[d], -narrowLimit, narrowLimit);
    span += std::min(view.shape[d] - 1, narrowLimit) * std::abs(stride);
    if (span >= narrowLimit)
      return false;
  }
  return true;
}

static SizeAssumption assumeSize(int64_t size, bool isExact) {
  return {isExact ? std::optional(size) : std::nullopt,
          powerOfTwoIn(size, maxMultiple), size};
}

Assumptions heddle::assumeCall(const Signature &signature, const Call &call,
                               const NamedSizes &exact) {
  Assumptions assumptions;
  for (size_t s = 0; s < call.sizes.size(); ++s) {
    assumptions.sizes.push_back(
        assumeSize(call.sizes[s], exact.contains(signature.sizes[s])));
    assumptions.sizes.back().atMost = assumptions.sizes.back().atLeast =
        call.sizes[s];
  }
  assumptions.tensors.resize(call.arguments.size());
  for (size_t p = 0; p < call.arguments.size(); ++p) {
    if (signature.parameters[p].role == Parameter::Role::Scalar)
      continue;
    std::optional<unsigned> unit = findUnitDimension(call.arguments[p]);
    assumptions.tensors[p] = {unit, alignmentOf(call.arguments[p], unit)};
  }
  assumptions.narrowIndices = hasNarrowIndices(call);
  assumptions.narrowOffsets =
      std::ranges::all_of(call.arguments, hasNarrowOffsets);
  return assumptions;
}

static TensorAssumption
assumeDenseRows(const Parameter &parameter,
                std::span<const std::optional<int64_t>> sizes) {
  if (parameter.role == Parameter::Role::Scalar)
    return {};
  if (parameter.shape.empty())
    return {std::nullopt, maxAlignment};
  auto last = static_cast<unsigned>(parameter.shape.size() - 1);
  int64_t row = parameter.shape[last].tryEvaluate(sizes).value_or(0);
  return {last, last == 0 || row == 0 ? maxAlignment
                                      : alignmentOfStride(row, parameter.type)};
}

Result<Assumptions> heddle::assumeRowMajor(const Signature &signature,
                                           const NamedSizes &exact) {
  auto sizes = lookUpSizes(signature, exact);
  if (!sizes)
    return sizes.error();
  if (Status status = checkSizes(signature, *sizes); !status)
    return status.error();

  Assumptions assumptions;
  int64_t greatest = 0;
  for (std::optional<int64_t> size : *sizes) {
    assumptions.sizes.push_back(size ? assumeSize(*size, true)
                                     : SizeAssumption());
    greatest = std::max(greatest, size.value_or(0));
  }
  for (const Parameter &parameter : signature.parameters) {
    assumptions.tensors.push_back(assumeDenseRows(parameter, *sizes));
    // Dense rows are aligned only if their length is.
    if (parameter.shape.size() > 1 &&
        parameter.shape.back().kind == SizeExpr::Kind::Size) {
      SizeAssumption &length = assumptions.sizes[parameter.shape.back().value];
      if (!length.exact && assumptions.tensors.back().alignment == maxAlignment)
        length.multipleOf = std::max(length.multipleOf,
                                     maxAlignment / byteSizeOf(parameter.type));
    }
    for (const SizeExpr &dimension : parameter.shape)
      greatest = std::max(greatest, dimension.tryEvaluate(*sizes).value_or(0));
  }
  assumptions.narrowIndices = greatest < narrowLimit;
  return assumptions;
}

static Status admitsSize(const SizeAssumption &assumption,
                         const std::string &name, int64_t size) {
  if (assumption.exact && size != *assumption.exact)
    return makeError(name, " is ", size, ", but the code was compiled for ",
                     *assumption.exact);
  if (size % assumption.multipleOf != 0)
    return makeError(name, " is ", size,
                     ", but the code was compiled for a multiple of ",
                     assumption.multipleOf);
  if (assumption.atMost && size > *assumption.atMost)
    return makeError(name, " is ", size,
                     ", but the code was compiled for at most ",
                     *assumption.atMost);
  if (size < assumption.atLeast)
    return makeError(name, " is ", size,
                     ", but the code was compiled for at least ",
                     assumption.atLeast);
  return {};
}

static Status admitsTensor(const TensorAssumption &assumption,
                           const std::string &name, const TensorView &view) {
  std::optional<unsigned> unit = assumption.unitDimension;
  if (unit && view.usesStride(*unit) && view.strides[*unit] != 1)
    return makeError("dimension ", *unit, " of '", name, "' has stride ",
                     view.strides[*unit],
                     ", but the code was compiled for stride 1");
  int64_t alignment = alignmentOf(view, unit);
  if (alignment < assumption.alignment)
    return makeError(
        "the address and strides of '", name, "' are aligned to ", alignment,
        " bytes, but the code was compiled for ", assumption.alignment,
        assumption.alignment == maxAlignment ? " and positive strides" : "");
  return {};
}

Status heddle::admits(const Assumptions &assumptions,
                      const Signature &signature, const Call &call) {
  for (size_t s = 0; s < call.sizes.size(); ++s)
    if (Status status =
            admitsSize(assumptions.sizes[s], signature.sizes[s], call.sizes[s]);
        !status)
      return status;
  for (size_t p = 0; p < call.arguments.size(); ++p) {
    const Parameter &parameter = signature.parameters[p];
    if (parameter.role == Parameter::Role::Scalar)
      continue;
    if (Status status = admitsTensor(assumptions.tensors[p], parameter.name,
                                     call.arguments[p]);
        !status)
      return status;
  }
  if (assumptions.narrowIndices && !hasNarrowIndices(call))
    return makeError("a size or dimension is 2^30 or more, but the code was "
                     "compiled for less");
  for (size_t p = 0; assumptions.narrowOffsets && p < call.arguments.size();
       ++p)
    if (!hasNarrowOffsets(call.arguments[p]))
      return makeError("'", signature.parameters[p].name,
                       "' has elements 2^30 or more apart, but the code was "
                       "compiled for less");
  return {};
}

std::vector<int64_t> heddle::stridesUnder(const TensorAssumption &assumption,
                                          const TensorView &view) {
  std::vector<int64_t> strides = view.strides;
  for (unsigned d = 0; d < strides.size(); ++d)
    if (!view.usesStride(d))
      strides[d] = d == assumption.unitDimension
                       ? 1
                       : maxAlignment / byteSizeOf(view.type);
  return strides;
}
