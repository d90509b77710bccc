//===- Caches.cpp - Results that threads compute once and share -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Caches.h"

#include "heddle/Tensors/Fill.h"

#include <atomic>

using namespace heddle;
using namespace heddle::reference;

BlockCache::BlockCache(HostTensor tags, HostTensor numbers, int64_t numBlocks,
                       int width, bool keepsIntervals)
    : tags(std::move(tags)), numbers(std::move(numbers)), numBlocks(numBlocks),
      numSlots(this->tags.numElements()), width(width),
      keepsIntervals(keepsIntervals) {}

Result<std::unique_ptr<BlockCache>> BlockCache::create(int64_t numBlocks,
                                                       int width,
                                                       bool keepsIntervals,
                                                       int64_t maxBytes) {
  int64_t slotSize = int64_t(width) * (keepsIntervals ? 3 : 1);
  // An odd number, so that rows a power of two apart do not collide.
  int64_t numSlots = std::min(numBlocks, (maxBytes / 8 / (slotSize + 1)) | 1);
  // Pages that are never written cost nothing.
  auto tags = HostTensor::allocate(ElementType::I64, {numSlots});
  auto numbers = HostTensor::allocate(ElementType::F64, {numSlots, slotSize});
  if (!tags || !numbers)
    return (tags ? numbers : tags).error();
  return std::unique_ptr<BlockCache>(new BlockCache(
      std::move(*tags), std::move(*numbers), numBlocks, width, keepsIntervals));
}

void BlockCache::read(
    int64_t block, int first, int count, Batch &out, int lane,
    llvm::function_ref<std::pair<const Batch *, int>()> compute) {
  int64_t slot = holdsEverything() ? block : block % numSlots;
  std::atomic_ref tag(static_cast<int64_t *>(tags.data())[slot]);
  Number *value =
      static_cast<Number *>(numbers.data()) + slot * numbers.shape()[1];
  Number *low = keepsIntervals ? value + width : value;
  Number *high = keepsIntervals ? low + width : value;

  // A block that nothing can displace is read without the lock.
  std::unique_lock lock(locks[slot % locks.size()], std::defer_lock);
  if (!holdsEverything() || tag.load(std::memory_order_acquire) != block + 1)
    lock.lock();
  if (tag.load(std::memory_order_relaxed) != block + 1) {
    auto [batch, size] = compute();
    for (int i = 0; i < size; ++i) {
      Value x = batch->at(i);
      low[i] = x.low;
      high[i] = x.high;
      value[i] = x.value;
    }
    tag.store(block + 1, std::memory_order_release);
  }
  for (int i = first; i < first + count; ++i)
    out.set(lane++, {value[i], low[i], high[i]});
}

std::shared_ptr<PartialCache::Entry> PartialCache::lookup(const Key &key) {
  constexpr size_t maxShardSize = 1 << 14;
  uint64_t hash = 0;
  for (int64_t part : key)
    hash = randomBits(hash, part);
  Shard &shard = shards[hash % shards.size()];

  std::scoped_lock lock(shard.lock);
  if (auto found = shard.entries.find(key); found != shard.entries.end())
    return found->second;
  if (shard.entries.size() == maxShardSize)
    shard.entries.clear();
  return shard.entries[key] = std::make_shared<Entry>();
}
