//===- Recipe.cpp - A call, less its addresses and scalars ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recipe.h"

#include "Binding.h"
#include "Scratch.h"

#include <algorithm>
#include <cstring>

using namespace heddle;

static constexpr int64_t workspaceAlignment = 256;

static int64_t distanceBetween(const void *from, const void *to) {
  return reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from);
}

void Recipe::findPairs(const Signature &signature, const Call &call) {
  auto hasMemory = [&](size_t p) {
    return signature.parameters[p].role != Parameter::Role::Scalar &&
           !call.arguments[p].isEmpty();
  };
  for (size_t second = 0; second < call.arguments.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const Parameter &earlier = signature.parameters[first];
      const Parameter &later = signature.parameters[second];
      if (!hasMemory(first) || !hasMemory(second) ||
          (!earlier.isWritten() && !later.isWritten()))
        continue;
      TensorView a = call.arguments[first], b = call.arguments[second];
      int64_t distance = distanceBetween(a.data, b.data);
      a.data = b.data = nullptr;
      ByteRange rangeA = rangeOf(a), rangeB = rangeOf(b);
      bool mayCoincide = !earlier.isWritten() &&
                         std::ranges::count(later.mayAlias, first) != 0 &&
                         isSameView(a, b);
      pairs.push_back({first,
                       second,
                       {rangeA.first - rangeB.last, rangeA.last - rangeB.first},
                       distance,
                       mayCoincide});
    }
  }
}

bool Recipe::isSurelyApart(std::span<const heddle_tensor> tensors) const {
  return std::ranges::all_of(pairs, [&](const Pair &pair) {
    int64_t distance =
        distanceBetween(tensors[pair.first].data, tensors[pair.second].data);
    return distance < pair.meeting.first || distance > pair.meeting.last ||
           distance == pair.validated || (distance == 0 && pair.mayCoincide);
  });
}

Status Recipe::placeWorkspaces(Binding &binding, const Variant &variant) {
  for (const Workspace &workspace : variant.workspaces) {
    Result<int64_t> bytes = binding.addWorkspace(workspace);
    if (!bytes)
      return bytes.error();
    // Any aligned address will do until a launch has the real one.
    binding.placeWorkspace(reinterpret_cast<void *>(workspaceAlignment));
    workspaceOffsets.push_back(workspaceBytes);
    if (__builtin_add_overflow(workspaceBytes, *bytes, &workspaceBytes) ||
        __builtin_add_overflow(workspaceBytes,
                               -*bytes & (workspaceAlignment - 1),
                               &workspaceBytes))
      return makeError("the workspaces are too large for these sizes");
  }
  return {};
}

Status Recipe::addStep(const Binding &binding, const Launch &launch,
                       size_t number) {
  Result<int64_t> blocks = binding.countBlocks(launch);
  if (!blocks)
    return blocks.error();
  if (*blocks == 0)
    return {};
  Step &step = steps.emplace_back(Step{number, *blocks});
  for (const LaunchArgument &argument : launch.arguments) {
    Result<LaunchValue> value = binding.bind(launch, argument);
    if (!value)
      return value.error();
    step.values.push_back(*value);
    Operand &operand = step.operands.emplace_back();
    if (argument.kind == LaunchArgument::Kind::Address) {
      operand = {Operand::Kind::Address, argument.number};
    } else if (argument.kind == LaunchArgument::Kind::Scalar) {
      operand = {Operand::Kind::Scalar, argument.number};
    } else if (argument.kind == LaunchArgument::Kind::TensorMap) {
      unsigned buffer = launch.tensorMaps[argument.number].buffer;
      if (const TensorView &view = binding.buffer(buffer); !view.isEmpty())
        operand = {Operand::Kind::TensorMap, buffer, view.data};
    }
  }
  return {};
}

Result<Recipe> Recipe::prepare(Context &context, const LoadedCode &code,
                               const Signature &signature,
                               const Variant &variant, const Call &call) {
  Result<void *> zeros = takes(variant, LaunchArgument::Kind::TensorMap)
                             ? context.zeros()
                             : nullptr;
  if (!zeros)
    return zeros.error();
  Recipe recipe;
  recipe.driver = &context.device.driver;
  recipe.module = code.module.get();
  recipe.findPairs(signature, call);
  Binding binding(context.device, variant, call, code.faultFlag, *zeros);
  Status status = recipe.placeWorkspaces(binding, variant);
  for (size_t l = 0; status && l < variant.launches.size(); ++l)
    status = recipe.addStep(binding, variant.launches[l], l);
  if (!status)
    return status.error();
  if (recipe.workspaceBytes != 0) {
    Result<CUmemoryPool> pool = context.pool();
    if (!pool)
      return pool.error();
    recipe.pool = *pool;
  }
  return recipe;
}

Status Recipe::enqueueStep(const Step &step, void **addresses,
                           CUstream stream) const {
  size_t count = step.operands.size();
  Scratch<void *, 128> pointers(count);
  Scratch<CUtensorMap, 16> maps(std::ranges::count(
      step.operands, Operand::Kind::TensorMap, &Operand::kind));
  CUtensorMap *map = maps.data();
  for (size_t i = 0; i < count; ++i) {
    auto [kind, buffer, encoded] = step.operands[i];
    const std::byte *value = step.values[i].bytes.data();
    if (kind == Operand::Kind::Address) {
      pointers[i] = static_cast<void *>(&addresses[buffer]);
    } else if (kind == Operand::Kind::Scalar) {
      pointers[i] = addresses[buffer];
    } else if (kind == Operand::Kind::Fixed || addresses[buffer] == encoded) {
      pointers[i] = const_cast<std::byte *>(value);
    } else {
      std::memcpy(map, value, sizeof(*map));
      if (CudaOutcome outcome =
              driver->tensorMapReplaceAddress(map, addresses[buffer]);
          !outcome)
        return driver->explain(outcome);
      pointers[i] = map++;
    }
  }
  return module->launchHere(step.number, step.blocks, pointers.data(), stream);
}

Status Recipe::enqueueSteps(std::span<const heddle_tensor> tensors,
                            CUdeviceptr workspace, CUstream stream) const {
  Scratch<void *, 64> addresses(tensors.size() + workspaceOffsets.size());
  void **next = addresses.data();
  for (const heddle_tensor &tensor : tensors)
    *next++ = tensor.data;
  for (int64_t offset : workspaceOffsets)
    *next++ = reinterpret_cast<void *>(workspace + offset);
  for (const Step &step : steps)
    if (Status status = enqueueStep(step, addresses.data(), stream); !status)
      return status;
  return {};
}

Status Recipe::enqueue(std::span<const heddle_tensor> tensors,
                       CUstream stream) const {
  if (workspaceBytes == 0)
    return enqueueSteps(tensors, 0, stream);
  // Another thread may be capturing another stream.
  RelaxedCapture relaxed(*driver);
  CUdeviceptr workspace = 0;
  if (CudaOutcome outcome = driver->memAllocFromPoolAsync(
          &workspace, workspaceBytes, pool, stream);
      !outcome)
    return makeError("cannot allocate ", workspaceBytes,
                     " bytes of workspace: ", driver->explain(outcome).message);
  Status status = enqueueSteps(tensors, workspace, stream);
  Status freed = driver->check(driver->memFreeAsync(workspace, stream));
  return status ? freed : status;
}
