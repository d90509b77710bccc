//===- Executor.cpp - Runs a plan on a device -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Executor.h"

#include <algorithm>
#include <charconv>
#include <cstring>

using namespace heddle;

/// Tensor maps address memory in units of this many bytes.
static constexpr int64_t rowAlignment = 16;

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

namespace {
/// The buffers of one call, from which its launches' arguments are made.
class Binding {
public:
  Binding(Device &device, const Variant &variant, const Call &call,
          void *faultFlag, void *zeros)
      : device(device), sizes(call.sizes), buffers(call.arguments),
        faultFlag(faultFlag), zeros(zeros) {
    for (size_t b = 0; b < buffers.size(); ++b)
      strides.push_back(stridesUnder(variant.guard.tensors[b], buffers[b]));
  }

  Result<Owned<void>> addWorkspace(const Workspace &workspace);
  Result<int64_t> countBlocks(const Launch &launch) const;
  Result<LaunchValue> bind(const Launch &launch,
                           const LaunchArgument &argument) const;

private:
  SizeEnvironment environment() const {
    return {sizes, strides, device.info().processors};
  }
  TensorMapSource describe(const TensorMap &map) const;

  Device &device;
  std::span<const int64_t> sizes;
  std::vector<TensorView> buffers;
  /// As the variant assumes them to be, where the buffers' own go unused.
  std::vector<std::vector<int64_t>> strides;
  void *faultFlag;
  void *zeros;
};
} // namespace

Result<Owned<void>> Binding::addWorkspace(const Workspace &workspace) {
  TensorView view;
  Result<int64_t> bytes = layOut(workspace, environment(), view);
  if (!bytes)
    return bytes.error();
  Result<Owned<void>> memory = device.allocate(*bytes);
  if (!memory)
    return makeError("workspace '", workspace.name,
                     "': ", memory.error().message);
  view.data = memory->get();
  strides.push_back(view.strides);
  buffers.push_back(std::move(view));
  return memory;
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

Status PreparedCall::enqueue(Stream *stream) const {
  for (const ReadyLaunch &launch : launches)
    if (Status status = module->launch(launch.number, launch.blocks,
                                       launch.arguments, stream);
        !status)
      return status;
  return {};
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

static Status checkFit(const Variant &variant, const DeviceInfo &info) {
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

/// Allocates \p memory and zeroes it, if a launch has an argument of \p kind.
static Status provideZeros(Device &device, const Variant &variant,
                           LaunchArgument::Kind kind, Owned<void> &memory) {
  if (std::ranges::none_of(variant.launches, [&](const Launch &launch) {
        return std::ranges::count(launch.arguments, kind,
                                  &LaunchArgument::kind) != 0;
      }))
    return {};
  constexpr std::array<std::byte, rowAlignment> zeros = {};
  Result<Owned<void>> allocation = device.allocate(zeros.size());
  if (!allocation)
    return allocation.error();
  memory = std::move(*allocation);
  return device.copyToDevice(memory.get(), zeros.data(), zeros.size(), nullptr);
}

Executor::Executor(Device &device, Plan plan)
    : device(device), plan(std::move(plan)),
      loaded(this->plan.variants.size()) {}

Result<size_t> Executor::chooseVariant(const Call &call) const {
  // The last variant is the most general, so its objection is the one to give.
  std::string objection = "there is none";
  for (size_t number = 0; number < plan.variants.size(); ++number) {
    Status status = admits(plan.variants[number].guard, plan.signature, call);
    if (status)
      return number;
    objection = status.error().message;
  }
  return makeError("no compiled variant of '", plan.signature.name,
                   "' serves this call: ", objection);
}

Status Executor::load(size_t number) {
  std::scoped_lock lock(mutex);
  if (loaded[number].module)
    return {};
  const Variant &variant = plan.variants[number];
  if (Status status = checkFit(variant, device.info()); !status)
    return status;
  Result<std::unique_ptr<Module>> module = device.load(variant);
  if (!module)
    return module.error();
  LoadedVariant result = {std::move(*module)};
  Status status = provideZeros(device, variant, LaunchArgument::Kind::FaultFlag,
                               result.faultFlag);
  if (status)
    status = provideZeros(device, variant, LaunchArgument::Kind::TensorMap,
                          result.zeros);
  if (status)
    loaded[number] = std::move(result);
  return status;
}

Result<PreparedCall> Executor::prepare(const Call &call) {
  if (Status status = validateCall(plan.signature, call); !status)
    return status.error();
  Result<size_t> number = chooseVariant(call);
  if (!number)
    return number.error();
  if (Status status = load(*number); !status)
    return status.error();

  const Variant &variant = plan.variants[*number];
  const LoadedVariant &code = loaded[*number];
  Binding binding(device, variant, call, code.faultFlag.get(),
                  code.zeros.get());
  PreparedCall prepared;
  prepared.module = code.module.get();
  for (const Workspace &workspace : variant.workspaces) {
    Result<Owned<void>> memory = binding.addWorkspace(workspace);
    if (!memory)
      return memory.error();
    prepared.workspaces.push_back(std::move(*memory));
  }
  for (size_t l = 0; l < variant.launches.size(); ++l) {
    const Launch &launch = variant.launches[l];
    Result<int64_t> blocks = binding.countBlocks(launch);
    if (!blocks)
      return blocks.error();
    if (*blocks == 0)
      continue;
    prepared.launches.push_back({l, *blocks});
    for (const LaunchArgument &argument : launch.arguments) {
      Result<LaunchValue> value = binding.bind(launch, argument);
      if (!value)
        return value.error();
      prepared.launches.back().arguments.push_back(*value);
    }
  }
  return prepared;
}

Status Executor::run(const Call &call, Stream *stream) {
  Result<PreparedCall> prepared = prepare(call);
  return prepared ? prepared->enqueue(stream) : prepared.error();
}

Status Executor::raiseFault(size_t number, Stream *stream) {
  void *flag = loaded[number].faultFlag.get();
  if (!flag)
    return {};
  uint32_t fault = 0;
  if (Status status = device.copyToHost(&fault, flag, sizeof(fault), stream);
      !status || fault == 0)
    return status;
  const uint32_t cleared = 0;
  if (Status status =
          device.copyToDevice(flag, &cleared, sizeof(cleared), stream);
      !status)
    return status;

  std::vector<std::string> names;
  for (const Parameter &parameter : plan.signature.parameters)
    names.push_back(parameter.name);
  for (const Workspace &workspace : plan.variants[number].workspaces)
    names.push_back(workspace.name);
  return makeError(
      "kernel '", plan.signature.name, "' used a subscript outside ",
      fault <= names.size() ? concat("'", names[fault - 1], "'") : "a tensor");
}

Status Executor::synchronize(Stream *stream) {
  if (Status status = device.synchronize(stream); !status)
    return status;
  std::scoped_lock lock(mutex);
  for (size_t number = 0; number < loaded.size(); ++number)
    if (Status status = raiseFault(number, stream); !status)
      return status;
  return {};
}
