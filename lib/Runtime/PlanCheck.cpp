//===- PlanCheck.cpp - The consistency of a plan --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PlanCheck.h"

#include <algorithm>
#include <bit>

using namespace heddle;
using Role = Parameter::Role;

static bool isIndex(int64_t number, size_t count) {
  return static_cast<uint64_t>(number) < count;
}

static bool isPowerOfTwoUpTo(int64_t value, int64_t limit) {
  return value > 0 && value <= limit &&
         std::has_single_bit(static_cast<uint64_t>(value));
}

namespace {
/// What one part of a plan may refer to, and the checks of such parts.
struct Scope {
  bool admits(const SizeExpr &expression) const;
  bool admits(const Parameter &parameter) const;
  bool admits(const Assumptions &guard) const;
  bool admits(const TensorMap &map) const;
  bool admits(const Launch &launch) const;
  bool admits(const Launch &launch, const LaunchArgument &argument) const;
  template <typename T>
  bool admits(const std::vector<T> &parts) const {
    return std::ranges::all_of(parts,
                               [&](const T &part) { return admits(part); });
  }

  bool isScalar(size_t buffer) const {
    return buffer < signature.parameters.size() &&
           signature.parameters[buffer].role == Role::Scalar;
  }
  bool isTensor(size_t buffer) const {
    return buffer < ranks.size() && !isScalar(buffer);
  }

  const Signature &signature;
  /// Of the buffers that have strides so far.
  std::vector<size_t> ranks;
};
} // namespace

bool Scope::admits(const SizeExpr &expression) const {
  using Kind = SizeExpr::Kind;
  size_t arity = expression.kind == Kind::Select ? 3
                 : expression.kind >= Kind::Add  ? 2
                                                 : 0;
  if (expression.kind > Kind::Select || expression.operands.size() != arity)
    return false;
  if (expression.kind == Kind::Size)
    return isIndex(expression.value, signature.sizes.size());
  if (expression.kind == Kind::Stride)
    return isIndex(expression.value, ranks.size()) &&
           isIndex(expression.dimension, ranks[expression.value]);
  return admits(expression.operands);
}

bool Scope::admits(const Parameter &parameter) const {
  return parameter.role <= Role::Result &&
         parameter.type <= ElementType::Bool && admits(parameter.shape) &&
         (parameter.role != Role::Scalar || parameter.shape.empty()) &&
         std::ranges::all_of(parameter.mayAlias, [&](unsigned other) {
           return other < signature.parameters.size();
         });
}

bool Scope::admits(const Assumptions &guard) const {
  if (guard.sizes.size() != signature.sizes.size() ||
      guard.tensors.size() != signature.parameters.size())
    return false;
  for (size_t p = 0; p < guard.tensors.size(); ++p) {
    auto [unitDimension, alignment] = guard.tensors[p];
    if (!isPowerOfTwoUpTo(alignment, 16) ||
        (unitDimension && *unitDimension >= ranks[p]))
      return false;
  }
  return std::ranges::all_of(guard.sizes, [](const SizeAssumption &size) {
    return size.exact.value_or(0) >= 0 &&
           (!size.atMost ||
            *size.atMost >= size.exact.value_or(size.atLeast)) &&
           size.atLeast >= 0 && isPowerOfTwoUpTo(size.multipleOf, 256);
  });
}

bool Scope::admits(const TensorMap &map) const {
  size_t rank = map.dimensions.size();
  return isTensor(map.buffer) && rank >= 1 && rank <= 5 &&
         map.box.size() == rank &&
         std::ranges::max(map.dimensions) < ranks[map.buffer] &&
         std::ranges::min(map.box) >= 1 && std::ranges::max(map.box) <= 256 &&
         (map.swizzleBytes == 0 ||
          (map.swizzleBytes >= 32 && isPowerOfTwoUpTo(map.swizzleBytes, 128)));
}

bool Scope::admits(const Launch &launch, const LaunchArgument &argument) const {
  if (!admits(argument.value))
    return false;
  switch (argument.kind) {
  case LaunchArgument::Kind::Address:
    return isTensor(argument.number);
  case LaunchArgument::Kind::Scalar:
    return isScalar(argument.number);
  case LaunchArgument::Kind::TensorMap:
    return argument.number < launch.tensorMaps.size();
  case LaunchArgument::Kind::Int32:
  case LaunchArgument::Kind::Int64:
  case LaunchArgument::Kind::FaultFlag:
    return true;
  }
  return false;
}

bool Scope::admits(const Launch &launch) const {
  return launch.threads >= 1 && launch.threads <= 1024 &&
         launch.clusterSize >= 1 && admits(launch.blocks) &&
         admits(launch.tensorMaps) &&
         std::ranges::all_of(launch.arguments, [&](const auto &argument) {
           return admits(launch, argument);
         });
}

static Status checkSignature(const Signature &signature) {
  Scope scope = {signature};
  for (const Parameter &parameter : signature.parameters)
    if (!scope.admits(parameter))
      return makeError("parameter '", parameter.name, "' is not valid");
  if (!std::ranges::is_partitioned(
          signature.parameters, [](Role role) { return role != Role::Result; },
          &Parameter::role))
    return makeError("an input follows a result");
  for (const Requirement &requirement : signature.requirements)
    if (!scope.admits(requirement.condition) ||
        !scope.admits(requirement.values))
      return makeError("a requirement is not valid");
  return {};
}

static Status checkVariant(const Signature &signature, const Variant &variant) {
  Scope scope = {signature};
  for (const Parameter &parameter : signature.parameters)
    scope.ranks.push_back(parameter.shape.size());
  if (!scope.admits(variant.guard))
    return makeError("a guard is not valid");
  for (const Workspace &workspace : variant.workspaces) {
    if (workspace.type > ElementType::Bool || !scope.admits(workspace.shape))
      return makeError("workspace '", workspace.name, "' is not valid");
    scope.ranks.push_back(workspace.shape.size());
  }
  for (const Launch &launch : variant.launches)
    if (!scope.admits(launch))
      return makeError("launch '", launch.entry, "' is not valid");
  return {};
}

Status heddle::checkPlan(const Plan &plan) {
  if (Status status = checkSignature(plan.signature); !status)
    return status;
  for (const Variant &variant : plan.variants)
    if (Status status = checkVariant(plan.signature, variant); !status)
      return status;
  return {};
}
