//===- Call.cpp - The arguments of one kernel call ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Call.h"

#include "Declared.h"
#include "Overlap.h"

#include <algorithm>

using namespace heddle;
using Kind = SizeExpr::Kind;
using KnownSizes = std::span<const std::optional<int64_t>>;

bool TensorView::isEmpty() const { return std::ranges::count(shape, 0) != 0; }

bool TensorView::usesStride(size_t dimension) const {
  return shape[dimension] > 1 && !isEmpty();
}

std::vector<int64_t> heddle::shapeOf(const Parameter &parameter,
                                     std::span<const int64_t> sizes) {
  std::vector<int64_t> shape;
  shape.reserve(parameter.shape.size());
  for (const SizeExpr &dimension : parameter.shape)
    shape.push_back(dimension.evaluate({sizes}));
  return shape;
}

static std::string nameDimension(const Parameter &parameter, size_t dimension) {
  return concat("dimension ", dimension, " of '", parameter.name, "'");
}

Result<std::vector<std::optional<int64_t>>>
heddle::lookUpSizes(const Signature &signature, const NamedSizes &given) {
  std::vector<std::optional<int64_t>> sizes(signature.sizes.size());
  for (const auto &[name, value] : given) {
    auto found = std::ranges::find(signature.sizes, name);
    if (found == signature.sizes.end()) {
      std::string names;
      for (const std::string &size : signature.sizes)
        names += concat(names.empty() ? "; its sizes are " : ", ", size);
      return makeError("kernel '", signature.name, "' has no size '", name, "'",
                       names);
    }
    if (value < 0)
      return makeError("size ", name, " is ", value,
                       ", but cannot be negative");
    sizes[found - signature.sizes.begin()] = value;
  }
  return sizes;
}

static Error explainFailure(const Requirement &requirement, KnownSizes sizes) {
  std::string message = requirement.message;
  for (const SizeExpr &expression : requirement.values) {
    size_t hole = message.find("{}");
    std::optional<int64_t> value = expression.tryEvaluate(sizes);
    if (hole != std::string::npos)
      message.replace(hole, 2, value ? std::to_string(*value) : "?");
  }
  return {message};
}

static Status checkDimensions(const Signature &signature,
                              const Parameter &parameter, KnownSizes sizes) {
  int64_t bytes = byteSizeOf(parameter.type);
  for (size_t d = 0; d < parameter.shape.size(); ++d) {
    int64_t extent = parameter.shape[d].tryEvaluate(sizes).value_or(1);
    if (extent < 0)
      return makeError(nameDimension(parameter, d), " is negative: ",
                       parameter.shape[d].toString(signature.sizes), " = ",
                       extent);
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes))
      return makeError(
          "'", parameter.name,
          "' is too large: its dimensions multiply to 2^63 bytes or more");
  }
  return {};
}

Status heddle::checkSizes(const Signature &signature, KnownSizes sizes) {
  for (const Parameter &parameter : signature.parameters)
    if (Status status = checkDimensions(signature, parameter, sizes); !status)
      return status;
  for (const Requirement &requirement : signature.requirements)
    if (requirement.condition.tryEvaluate(sizes) == 0)
      return explainFailure(requirement, sizes);
  return {};
}

Status heddle::checkType(const Parameter &parameter, ElementType type) {
  if (type == parameter.type)
    return {};
  return makeError("'", parameter.name, "' has type ", nameOf(type),
                   ", but the kernel declares ", nameOf(parameter.type));
}

Status heddle::checkRank(const Parameter &parameter, int64_t rank) {
  if (rank == std::ssize(parameter.shape))
    return {};
  return makeError("'", parameter.name, "' has rank ", rank,
                   ", but the kernel declares rank ", parameter.shape.size());
}

/// \p origins, unless empty, says where each size came from.
static Status checkShape(const Signature &signature, const Parameter &parameter,
                         std::span<const int64_t> shape,
                         std::span<const int64_t> sizes,
                         std::span<const std::string> origins) {
  if (Status status = checkRank(parameter, std::ssize(shape)); !status)
    return status;
  for (size_t d = 0; d < shape.size(); ++d) {
    const SizeExpr &declared = parameter.shape[d];
    int64_t expected = declared.evaluate({sizes});
    if (shape[d] == expected)
      continue;
    Error error = makeError(nameDimension(parameter, d), " is ", shape[d],
                            ", but must be ");
    if (declared.kind != Kind::Constant)
      error.message += declared.toString(signature.sizes) + " = ";
    error.message += std::to_string(expected);
    if (declared.kind == Kind::Size && !origins.empty())
      error.message += concat(" (", origins[declared.value], ")");
    return error;
  }
  return {};
}

namespace {
struct Solution {
  int64_t number;
  int64_t value;
};
} // namespace

/// Solves `dimension == extent` where it has the form `M` or `M ± literal`.
static std::optional<Solution> solve(const SizeExpr &dimension,
                                     int64_t extent) {
  if (dimension.kind == Kind::Size)
    return Solution{dimension.value, extent};
  if (dimension.kind != Kind::Add && dimension.kind != Kind::Sub)
    return std::nullopt;
  bool adds = dimension.kind == Kind::Add;
  size_t literal = adds && dimension.operands[0].kind == Kind::Constant ? 0 : 1;
  if (dimension.operands[literal].kind != Kind::Constant)
    return std::nullopt;
  SizeExpr undone = SizeExpr::apply(
      adds ? Kind::Sub : Kind::Add,
      {SizeExpr::constant(extent), dimension.operands[literal]});
  return solve(dimension.operands[1 - literal], undone.evaluate({}));
}

/// Fills in the sizes that \p shape decides and that are still unknown.
static Status solveSizes(const Signature &signature, const Parameter &parameter,
                         std::span<const int64_t> shape,
                         std::span<std::optional<int64_t>> sizes,
                         std::span<std::string> origins) {
  if (Status status = checkRank(parameter, std::ssize(shape)); !status)
    return status;
  for (size_t d = 0; d < shape.size(); ++d) {
    std::optional<Solution> solution = solve(parameter.shape[d], shape[d]);
    if (!solution || sizes[solution->number])
      continue;
    if (solution->value < 0)
      return makeError(nameDimension(parameter, d), " is ", shape[d],
                       ", which makes ", signature.sizes[solution->number],
                       " negative");
    sizes[solution->number] = solution->value;
    origins[solution->number] = "from " + nameDimension(parameter, d);
  }
  return {};
}

Result<std::vector<int64_t>>
heddle::bindSizes(const Signature &signature, const NamedSizes &given,
                  std::span<const std::optional<std::vector<int64_t>>> shapes) {
  auto known = lookUpSizes(signature, given);
  if (!known)
    return known.error();
  std::vector<std::string> origins(known->size(), "as given");
  for (size_t p = 0; p < shapes.size(); ++p)
    if (const auto &shape = shapes[p])
      if (Status status = solveSizes(signature, signature.parameters[p], *shape,
                                     *known, origins);
          !status)
        return status.error();

  std::vector<int64_t> sizes;
  for (const std::optional<int64_t> &size : *known) {
    const std::string &name = signature.sizes[sizes.size()];
    if (!size)
      return makeError("no input decides size ", name, "; give it, as in -D ",
                       name, "=64");
    sizes.push_back(*size);
  }
  for (size_t p = 0; p < shapes.size(); ++p)
    if (const auto &shape = shapes[p])
      if (Status status = checkShape(signature, signature.parameters[p], *shape,
                                     sizes, origins);
          !status)
        return status.error();
  if (Status status = checkSizes(signature, *known); !status)
    return status.error();
  return sizes;
}

static Status checkArgument(const Signature &signature,
                            const Parameter &parameter, const TensorView &view,
                            std::span<const int64_t> sizes) {
  std::string name = concat("'", parameter.name, "'");
  if (Status status = checkType(parameter, view.type); !status)
    return status;
  if (Status status = checkShape(signature, parameter, view.shape, sizes, {});
      !status)
    return status;
  if (view.strides.size() != view.shape.size())
    return makeError(name, " has rank ", view.shape.size(), ", but ",
                     view.strides.size(), " strides");
  if (view.isEmpty())
    return {};
  if (!view.data)
    return makeError(name, " has a null address");
  if (reinterpret_cast<uintptr_t>(view.data) % byteSizeOf(view.type) != 0)
    return makeError("the address of ", name,
                     " is not a multiple of its element size, ",
                     byteSizeOf(view.type), " bytes");
  if (!isAddressable(view))
    return makeError(name, " reaches beyond the address space");
  if (parameter.isWritten() && mayOverlapItself(view))
    return makeError(
        name, " is written, so its strides must keep its elements apart");
  return {};
}

static Status checkOverlaps(const Signature &signature, const Call &call,
                            size_t written) {
  const Parameter &parameter = signature.parameters[written];
  const TensorView &view = call.arguments[written];
  for (size_t p = 0; p < call.arguments.size(); ++p) {
    const Parameter &other = signature.parameters[p];
    // A pair of written tensors is judged once, from the later one.
    if (other.role == Parameter::Role::Scalar ||
        (other.isWritten() && p >= written) ||
        !mayOverlap(view, call.arguments[p]))
      continue;
    bool mayAlias =
        !other.isWritten() && std::ranges::count(parameter.mayAlias, p) != 0;
    if (mayAlias && isSameView(view, call.arguments[p]))
      continue;
    return makeError("'", parameter.name, "' overlaps '", other.name,
                     "' in memory; ",
                     mayAlias ? "it must be the very same view, or lie apart"
                              : "give it a buffer of its own");
  }
  return {};
}

Status heddle::validateCall(const Signature &signature, const Call &call) {
  if (call.sizes.size() != signature.sizes.size() ||
      call.arguments.size() != signature.parameters.size())
    return makeError("kernel '", signature.name, "' takes ",
                     signature.sizes.size(), " sizes and ",
                     signature.parameters.size(), " arguments, but got ",
                     call.sizes.size(), " and ", call.arguments.size());
  for (size_t s = 0; s < call.sizes.size(); ++s)
    if (call.sizes[s] < 0)
      return makeError("size ", signature.sizes[s], " is ", call.sizes[s],
                       ", but cannot be negative");
  std::vector<std::optional<int64_t>> sizes(call.sizes.begin(),
                                            call.sizes.end());
  if (Status status = checkSizes(signature, sizes); !status)
    return status;
  for (size_t p = 0; p < call.arguments.size(); ++p)
    if (Status status = checkArgument(signature, signature.parameters[p],
                                      call.arguments[p], call.sizes);
        !status)
      return status;
  for (size_t p = 0; p < call.arguments.size(); ++p)
    if (signature.parameters[p].isWritten())
      if (Status status = checkOverlaps(signature, call, p); !status)
        return status;
  return {};
}
