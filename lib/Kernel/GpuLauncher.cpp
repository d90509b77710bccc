//===- GpuLauncher.cpp - Launches on tensors in a GPU's memory ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuLauncher.h"

#include "Recipe.h"
#include "Scratch.h"

#include <algorithm>
#include <bit>

using namespace heddle;

static constexpr size_t maxEntries = 1024;

struct GpuLauncher::Entry {
  std::vector<int64_t> key;
  Recipe recipe;
};

/// All that validation and guards can tell about one address alone: whether it
/// is null or out of range, and how it is aligned.
static int64_t classifyAddress(const Parameter &parameter, const void *data) {
  auto address = reinterpret_cast<uint64_t>(data);
  if (address == 0 || address >= addressLimit)
    return address == 0 ? -1 : -2;
  int64_t alignment = parameter.role == Parameter::Role::Scalar
                          ? byteSizeOf(parameter.type)
                          : 16;
  return std::countr_zero(address | alignment);
}

static size_t maxKeyLength(Arguments arguments) {
  size_t length = 1 + 2 * arguments.sizes.size();
  for (const heddle_tensor &tensor : arguments.tensors)
    length += 2 + 2 * tensor.rank;
  return length;
}

/// Writes all that a recipe depends on to \p key. Types and ranks are left out,
/// as they are the signature's. Sizes and strides go in whole, so calls with
/// one key meet the same guards.
static std::span<const int64_t> writeKey(const Signature &signature,
                                         Arguments arguments,
                                         const Context &context, int64_t *key) {
  int64_t *next = key;
  *next++ = static_cast<int64_t>(context.id);
  for (size_t p = 0; p < arguments.tensors.size(); ++p) {
    const heddle_tensor &tensor = arguments.tensors[p];
    *next++ = classifyAddress(signature.parameters[p], tensor.data);
    *next++ = tensor.strides != nullptr;
    for (int d = 0; d < tensor.rank; ++d) {
      *next++ = tensor.shape[d];
      if (tensor.strides)
        *next++ = tensor.strides[d];
    }
  }
  for (auto [name, value] : arguments.sizes) {
    *next++ = std::ranges::find(signature.sizes, std::string_view(name)) -
              signature.sizes.begin();
    *next++ = value;
  }
  return {key, next};
}

static uint64_t hashOf(std::span<const int64_t> key) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(key.data()), key.size_bytes()});
}

std::shared_ptr<const GpuLauncher::Entry> GpuLauncher::recall(Key key) {
  uint64_t hash = hashOf(key);
  std::scoped_lock lock(mutex);
  auto found = entries.find(hash);
  if (found == entries.end() || !std::ranges::equal(found->second->key, key))
    return nullptr;
  return found->second;
}

Result<const LoadedCode *> GpuLauncher::load(Context &context,
                                             const Variant &variant) {
  std::unique_lock lock(mutex);
  if (auto found = loaded.find({&context, &variant}); found != loaded.end())
    return found->second;
  lock.unlock();
  Result<const LoadedCode *> code = context.load(variants.signature, variant);
  lock.lock();
  if (code)
    loaded[{&context, &variant}] = *code;
  return code;
}

Result<std::shared_ptr<const GpuLauncher::Entry>>
GpuLauncher::learn(Key key, Context &context, const Call &call) {
  RelaxedCapture relaxed(context.device.driver);
  Result<const Variant *> variant =
      variants.choose(call, context.device, context.assembler);
  if (!variant)
    return variant.error();
  Result<const LoadedCode *> code = load(context, **variant);
  if (!code)
    return code.error();
  Result<Recipe> recipe =
      Recipe::prepare(context, **code, variants.signature, **variant, call);
  if (!recipe)
    return recipe.error();
  auto entry = std::make_shared<const Entry>(
      Entry{{key.begin(), key.end()}, std::move(*recipe)});

  std::scoped_lock lock(mutex);
  // An entry costs microseconds to make again, so none is worth choosing.
  if (entries.size() == maxEntries)
    entries.clear();
  return entries[hashOf(key)] = entry;
}

Status GpuLauncher::launch(Arguments arguments, int ordinal, void *stream) {
  ContextScope scope;
  Result<Context *> context = scope.enter(ordinal);
  if (!context)
    return context.error();
  Scratch<int64_t, 256> words(maxKeyLength(arguments));
  Key key = writeKey(variants.signature, arguments, **context, words.data());
  std::shared_ptr<const Entry> entry = recall(key);
  if (!entry || !entry->recipe.isSurelyApart(arguments.tensors)) {
    Result<Call> call = makeCall(variants.signature, arguments);
    if (!call)
      return call.error();
    auto learnt = learn(key, **context, *call);
    if (!learnt)
      return learnt.error();
    entry = std::move(*learnt);
  }
  return entry->recipe.enqueue(arguments.tensors,
                               static_cast<CUstream>(stream));
}

Result<std::string> GpuLauncher::tune(Arguments arguments, int ordinal,
                                      void *stream,
                                      const TuningOptions &options) {
  ContextScope scope;
  Result<Context *> context = scope.enter(ordinal);
  if (!context)
    return context.error();
  Result<Call> call = makeCall(variants.signature, arguments);
  if (!call)
    return call.error();
  return variants.tune(*call,
                       {(*context)->device, (*context)->assembler,
                        static_cast<Stream *>(stream)},
                       options);
}

void GpuLauncher::forget() {
  std::scoped_lock lock(mutex);
  entries.clear();
}
