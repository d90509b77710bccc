//===- Binding.cpp - From a call to the arguments of launches -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binding.h"

#include <algorithm>
#include <charconv>
#include <cstring>

using namespace heddle;

static LaunchValue valueOf(const void *bytes, size_t size) {
  LaunchValue value;
  std::memcpy(value.bytes.data(), bytes, size);
  value.size = size;
  return value;
}

template <typename T>
static LaunchValue valueOf(T scalar) {
  return valueOf(&scalar, sizeof(T));
}

/// Lays \p workspace out in \p view, and gives its size in bytes.
static Result<int64_t> layOut(const Workspace &workspace,
                              const SizeEnvironment &environment,
                              TensorView &view) {
  view.type = workspace.type;
  for (const SizeExpr &dimension : workspace.shape)
    view.shape.push_back(dimension.evaluate(environment));
  view.strides.resize(view.shape.size());
  int64_t bytes = byteSizeOf(view.type);
  for (size_t d = view.shape.size(); d-- > 0;) {
    view.strides[d] = bytes / byteSizeOf(view.type);
    if (view.shape[d] < 0 ||
        __builtin_mul_overflow(bytes, view.shape[d], &bytes) ||
        __builtin_add_overflow(bytes, -bytes & (rowAlignment - 1), &bytes))
      return makeError("workspace '", workspace.name,
                       "' is too large for these sizes");
  }
  return bytes;
}

Binding::Binding(Device &device, const Variant &variant, const Call &call,
                 void *faultFlag, void *zeros)
    : device(device), sizes(call.sizes), buffers(call.arguments),
      faultFlag(faultFlag), zeros(zeros) {
  for (size_t b = 0; b < buffers.size(); ++b)
    strides.push_back(stridesUnder(variant.guard.tensors[b], buffers[b]));
}

Result<int64_t> Binding::addWorkspace(const Workspace &workspace) {
  TensorView view;
  Result<int64_t> bytes = layOut(workspace, environment(), view);
  strides.push_back(view.strides);
  buffers.push_back(std::move(view));
  return bytes;
}

Result<int64_t> Binding::countBlocks(const Launch &launch) const {
  int64_t blocks = launch.blocks.evaluate(environment());
  int64_t limit = device.info().maxBlocks;
  if (blocks < 0 || blocks > limit)
    return makeError("'", launch.entry, "' needs ",
                     static_cast<uint64_t>(blocks),
                     " thread blocks, but a launch can have ", limit,
                     "; use larger tiles or smaller sizes");
  if (blocks % launch.clusterSize != 0)
    return makeError("'", launch.entry, "' has ", blocks,
                     " thread blocks, which do not form clusters of ",
                     launch.clusterSize);
  return blocks;
}

TensorMapSource Binding::describe(const TensorMap &map) const {
  const TensorView &view = buffers[map.buffer];
  // An extent of 0 cannot be encoded. One zero element reads the same.
  bool empty = view.isEmpty();
  TensorMapSource source = {
      empty ? zeros : view.data, view.type, {}, {}, map.box, map.swizzleBytes};
  for (unsigned d : map.dimensions) {
    if (!source.extents.empty())
      source.byteStrides.push_back(view.usesStride(d)
                                       ? view.strides[d] * byteSizeOf(view.type)
                                       : rowAlignment);
    source.extents.push_back(empty ? 1 : view.shape[d]);
  }
  return source;
}

Result<LaunchValue> Binding::bind(const Launch &launch,
                                  const LaunchArgument &argument) const {
  switch (argument.kind) {
  case LaunchArgument::Kind::Address:
    return valueOf(buffers[argument.number].data);
  case LaunchArgument::Kind::Scalar:
    return valueOf(buffers[argument.number].data,
                   byteSizeOf(buffers[argument.number].type));
  case LaunchArgument::Kind::Int64:
    return valueOf(argument.value.evaluate(environment()));
  case LaunchArgument::Kind::TensorMap:
    return device.encode(describe(launch.tensorMaps[argument.number]));
  case LaunchArgument::Kind::FaultFlag:
    return valueOf(faultFlag);
  case LaunchArgument::Kind::Int32:
    break;
  }
  int64_t value = argument.value.evaluate(environment());
  if (!std::in_range<int32_t>(value))
    return makeError("the sizes are too large for '", launch.entry,
                     "': ", value, " does not fit in a 32-bit argument");
  return valueOf(static_cast<int32_t>(value));
}

/// PTX runs on its own architecture and, unless it has a suffix, on later ones.
static bool runsOn(std::string_view architecture, const DeviceInfo &info) {
  constexpr std::string_view prefix = "sm_";
  if (!architecture.starts_with(prefix))
    return false;
  architecture.remove_prefix(prefix.size());
  const char *end = architecture.data() + architecture.size();
  int needed = 0;
  bool hasSuffix = std::from_chars(architecture.data(), end, needed).ptr != end;
  int capability = info.major * 10 + info.minor;
  return hasSuffix ? capability == needed : capability >= needed;
}

Status heddle::checkFit(const Variant &variant, const DeviceInfo &info) {
  if (!runsOn(variant.architecture, info))
    return makeError("the code is for ", variant.architecture, ", which ",
                     info.name, " (", info.architecture(),
                     ") cannot run; compile the source for this GPU, as "
                     "running it without --arch does");
  for (const Launch &launch : variant.launches)
    if (launch.sharedBytes > info.sharedBytes)
      return makeError("'", launch.entry, "' needs ", launch.sharedBytes,
                       " bytes of shared memory, but ", info.name,
                       " gives a block ", info.sharedBytes,
                       "; use smaller tiles or fewer stages");
  return {};
}

bool heddle::takes(const Variant &variant, LaunchArgument::Kind kind) {
  return std::ranges::any_of(variant.launches, [&](const Launch &launch) {
    return std::ranges::count(launch.arguments, kind, &LaunchArgument::kind) !=
           0;
  });
}

std::vector<std::string> heddle::nameBuffers(const Signature &signature,
                                             const Variant &variant) {
  std::vector<std::string> names;
  names.reserve(signature.parameters.size() + variant.workspaces.size());
  for (const Parameter &parameter : signature.parameters)
    names.push_back(parameter.name);
  for (const Workspace &workspace : variant.workspaces)
    names.push_back(workspace.name);
  return names;
}

Error heddle::explainFault(std::string_view kernel,
                           std::span<const std::string> buffers,
                           uint32_t fault) {
  return makeError("kernel '", kernel, "' used a subscript outside ",
                   fault <= buffers.size()
                       ? concat("'", buffers[fault - 1], "'")
                       : "a tensor");
}
