//===- Caches.h - Results that threads compute once and share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread holds an entry's lock while it computes the entry. That cannot
// deadlock, because an entry depends only on the caches of earlier statements
// and of inner expressions.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_CACHES_H
#define HEDDLE_LIB_REFERENCE_CACHES_H

#include "Reducer.h"
#include "heddle/Tensors/HostTensor.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <mutex>

namespace heddle::reference {

/// The elements of a `let` or a result, in numbered blocks. If there is no
/// room for all, blocks share slots, and one may be computed again.
class BlockCache {
public:
  /// Without \p keepsIntervals, all values must be exact.
  static Result<std::unique_ptr<BlockCache>>
  create(int64_t numBlocks, int width, bool keepsIntervals, int64_t maxBytes);

  bool holdsEverything() const { return numSlots == numBlocks; }

  /// Passes the block's elements from \p first on to \p count lanes of \p out,
  /// from \p lane on. If they are missing, \p compute gives the whole block.
  void read(int64_t block, int first, int count, Batch &out, int lane,
            llvm::function_ref<std::pair<const Batch *, int>()> compute);

private:
  BlockCache(HostTensor tags, HostTensor numbers, int64_t numBlocks, int width,
             bool keepsIntervals);

  /// For each slot, one more than the number of the block in it, or 0.
  HostTensor tags;
  HostTensor numbers;
  int64_t numBlocks, numSlots;
  int width;
  bool keepsIntervals;
  std::array<std::mutex, 251> locks;
};

/// Partial results of one reduction, by the values of the indices it uses.
class PartialCache {
public:
  using Key = llvm::SmallVector<int64_t, 4>;
  struct Entry {
    std::mutex lock;
    std::vector<Partial> partials;
  };

  /// The entry for \p key, which is empty if it is new or was dropped for room.
  std::shared_ptr<Entry> lookup(const Key &key);

private:
  struct Shard {
    std::mutex lock;
    std::map<Key, std::shared_ptr<Entry>> entries;
  };
  std::array<Shard, 64> shards;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_CACHES_H
