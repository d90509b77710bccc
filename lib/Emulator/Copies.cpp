//===- Copies.cpp - cp.async, bulk copies and TMA -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "TensorMap.h"

#include <algorithm>
#include <cstring>

using namespace heddle;
using namespace heddle::emu;
using Kind = Operand::Kind;
using Means = SharedAccess::Means;

//===----------------------------------------------------------------------===//
// cp.async
//===----------------------------------------------------------------------===//

static void startCopy(Warp &warp, unsigned lane, uint64_t target,
                      uint64_t source, unsigned bytes, unsigned sourceBytes) {
  WarpState &state = *warp.state;
  std::optional<SharedPlace> place =
      state.findShared(target, bytes, bytes, Direction::Write);
  SharedAccess write = state.stamp(Direction::Write, lane);
  write.means = Means::CopyAsync;
  write.time = SharedAccess::inFlight;
  if (sourceBytes > bytes)
    return warp.fail(concat("cp.async reads ", sourceBytes,
                            " bytes, but copies only ", bytes));
  if (!place || !state.touch(*place, bytes, write, lane))
    return;
  PendingCopy copy{*place, bytes, lane, state.committedCopies[lane] + 1, {}};
  if (sourceBytes)
    if (const uint8_t *data = warp.access(Space::Global, source, sourceBytes,
                                          bytes, Direction::Read, lane))
      std::memcpy(copy.data.data(), data, sourceBytes);
  if (state.machine.flipCoin())
    std::memcpy(place->data(), copy.data.data(), bytes);
  state.copies.push_back(copy);
}

static void waitForCopies(Warp &warp, unsigned pending) {
  WarpState &state = *warp.state;
  std::erase_if(state.copies, [&](const PendingCopy &copy) {
    if (!(warp.active >> copy.lane & 1) ||
        copy.group + pending > state.committedCopies[copy.lane])
      return false;
    std::memcpy(copy.place.data(), copy.data.data(), copy.bytes);
    copy.place.block->history.land(copy.place.offset, copy.bytes, state.time);
    return true;
  });
}

static void decodeThreadCopy(Decoder &decoder) {
  if (std::optional<unsigned> step =
          decoder.acceptOneOf({"commit_group", "wait_all", "wait_group"})) {
    bool commits = *step < 2, waits = *step > 0;
    unsigned pending = commits ? 0 : decoder.immediate();
    return decoder.define(Category::Synchronization, [=](Warp &warp) {
      warp.forEachLane(
          [&](unsigned lane) { warp.state->committedCopies[lane] += commits; });
      if (waits)
        waitForCopies(warp, pending);
    });
  }

  bool bypassesL1 = decoder.requireOneOf({"ca", "cg"}),
       hasPolicy = decoder.accept("L2::cache_hint");
  decoder.acceptPrefixed("L2::");
  decoder.expect(decoder.space() == Space::Shared &&
                 decoder.space() == Space::Global);
  Operand target = decoder.operand(Kind::Address),
          source = decoder.operand(Kind::Address);
  unsigned bytes = decoder.immediate();
  decoder.expect(bytes == 16 || (!bypassesL1 && (bytes == 4 || bytes == 8)));
  std::vector<Slot> rest;
  while (decoder.hasOperand())
    rest.push_back(decoder.source());
  decoder.expect(rest.size() >= hasPolicy && rest.size() <= 1u + hasPolicy);
  std::optional<Slot> sourceBytes =
      rest.size() > hasPolicy ? std::optional(rest.front()) : std::nullopt;
  decoder.define(Category::AsyncCopy, [=](Warp &warp) {
    Lanes targets, sources;
    uint32_t readers = 0;
    warp.forEachLane([&](unsigned lane) {
      uint32_t count = sourceBytes ? warp[*sourceBytes][lane] : bytes;
      readers |= uint32_t(count != 0) << lane;
      startCopy(warp, lane, targets[lane] = addressOf(warp, target, lane),
                sources[lane] = addressOf(warp, source, lane), bytes, count);
    });
    warp.state->countCopy(targets, sources, bytes, readers);
  });
}

//===----------------------------------------------------------------------===//
// Bulk copies
//===----------------------------------------------------------------------===//

namespace {
constexpr unsigned chunkBytes = 16;

/// 16 bytes of shared memory, of which the first `bytes` have a counterpart.
struct Chunk {
  uint64_t shared, global;
  unsigned bytes;
};
} // namespace

Result<TensorDescriptor>
TensorDescriptor::encode(const TensorMapSource &source) {
  TensorDescriptor map;
  map.rank = source.extents.size();
  map.swizzleBytes = source.swizzleBytes;
  map.address = reinterpret_cast<uint64_t>(source.address);
  if (map.rank < 1 || map.rank > maxRank || source.box.size() != map.rank ||
      source.byteStrides.size() != map.rank - 1)
    return makeError("a tensor map has from 1 to ", maxRank, " dimensions");
  std::ranges::copy(source.extents, map.extents.begin());
  std::ranges::copy(source.box, map.box.begin());
  std::ranges::copy(source.byteStrides, map.byteStrides.begin() + 1);
  map.byteStrides[0] = byteSizeOf(source.type);

  uint64_t rowBytes = map.box[0] * map.byteStrides[0];
  if (map.address % chunkBytes ||
      std::ranges::any_of(source.byteStrides, [](uint64_t stride) {
        return stride % chunkBytes || stride >> 40;
      }))
    return makeError("a tensor map needs an address and strides that are "
                     "multiples of 16 bytes");
  if (std::ranges::any_of(
          source.box,
          [](unsigned extent) { return extent < 1 || extent > 256; }) ||
      std::ranges::any_of(source.extents,
                          [](uint64_t extent) { return (extent - 1) >> 32; }))
    return makeError(
        "a tensor map needs a box of 1 to 256, and extents of 1 to 2^32");
  if (rowBytes % chunkBytes ||
      (map.swizzleBytes && rowBytes > map.swizzleBytes))
    return makeError("a tensor map needs rows that are a multiple of 16 bytes, "
                     "and no wider than its swizzle");
  return map;
}

static std::vector<Chunk> chunksOfBox(Warp &warp, unsigned lane,
                                      uint64_t shared, const Operand &tensor) {
  const uint8_t *bytes =
      warp.access(Space::Generic, addressOf(warp, tensor, lane),
                  sizeof(TensorDescriptor), 64, Direction::Read, lane);
  if (!bytes)
    return {};
  TensorDescriptor map;
  std::memcpy(&map, bytes, sizeof map);
  auto startOf = [&](unsigned dimension) {
    return int64_t(int32_t(warp[tensor.slots[dimension + 1]][lane]));
  };
  int64_t element = map.byteStrides[0];
  if (map.tag != TensorDescriptor::validTag ||
      map.rank != tensor.slots.size() - 1)
    warp.fail(concat("this is no tensor map of ", tensor.slots.size() - 1,
                     " dimensions"));
  else if (shared % 128 || startOf(0) * element % chunkBytes)
    warp.fail("misaligned tensor copy: it must start on 128 bytes in shared "
              "memory, and on 16 in the tensor");
  if (warp.hasFailed())
    return {};

  uint64_t rows = 1, rowBytes = map.box[0] * element;
  for (unsigned dimension = 1; dimension < map.rank; ++dimension)
    rows *= map.box[dimension];
  if (rows * rowBytes > warp.state->block.shared.size()) {
    warp.fail(concat("out-of-bounds tensor copy: its box has ", rows * rowBytes,
                     " bytes"));
    return {};
  }
  std::vector<Chunk> chunks;
  for (uint64_t row = 0; row < rows; ++row) {
    uint64_t global = map.address, rest = row;
    bool isInside = true;
    for (unsigned dimension = 1; dimension < map.rank;
         rest /= map.box[dimension++]) {
      uint64_t position = startOf(dimension) + rest % map.box[dimension];
      isInside &= position < map.extents[dimension];
      global += position * map.byteStrides[dimension];
    }
    for (uint64_t column = 0; column < rowBytes; column += chunkBytes) {
      int64_t start = startOf(0) * element + column;
      int64_t left = isInside && start >= 0
                         ? int64_t(map.extents[0]) * element - start
                         : 0;
      // A swizzled row takes the swizzle's whole width.
      uint64_t address = shared +
                         row * std::max<uint64_t>(rowBytes, map.swizzleBytes) +
                         column;
      if (map.swizzleBytes)
        address ^= address / 128 % (map.swizzleBytes / chunkBytes) * chunkBytes;
      chunks.push_back({address, global + start,
                        unsigned(std::clamp<int64_t>(left, 0, chunkBytes))});
    }
  }
  return chunks;
}

static std::vector<Chunk> chunksOfRun(Warp &warp, uint64_t shared,
                                      uint64_t global, uint32_t bytes) {
  if (bytes % chunkBytes || bytes > warp.state->block.shared.size())
    warp.fail(concat("a bulk copy needs a multiple of 16 bytes that fits in "
                     "shared memory, not ",
                     bytes));
  std::vector<Chunk> chunks;
  for (uint64_t done = 0; done < bytes && !warp.hasFailed(); done += chunkBytes)
    chunks.push_back({shared + done, global + done, chunkBytes});
  return chunks;
}

/// \p inBlock turns a shared address into that of the block which receives.
template <typename InBlock>
static void loadChunks(Warp &warp, unsigned lane, std::span<const Chunk> chunks,
                       uint64_t mbarrierAddress, InBlock inBlock) {
  WarpState &state = *warp.state;
  Mbarrier *mbarrier = state.findMbarrier(
      Space::Shared, inBlock(mbarrierAddress), lane, /*isForTma=*/true);
  if (!mbarrier)
    return;
  SharedAccess write = state.stamp(Direction::Write, Means::Tma,
                                   mbarrier->agent, mbarrier->phase + 1);
  std::vector<std::pair<uint8_t *, std::array<uint8_t, chunkBytes>>> arrivals;
  for (const Chunk &chunk : chunks) {
    std::optional<SharedPlace> place = state.findShared(
        inBlock(chunk.shared), chunkBytes, chunkBytes, Direction::Write);
    if (!place || !state.touch(*place, chunkBytes, write, lane))
      return;
    auto &[target, data] =
        arrivals.emplace_back(place->data(), std::array<uint8_t, chunkBytes>());
    if (chunk.bytes)
      if (const uint8_t *source =
              warp.access(Space::Global, chunk.global, chunk.bytes, chunkBytes,
                          Direction::Read, lane))
        std::memcpy(data.data(), source, chunk.bytes);
  }
  state.machine.schedule([&machine = state.machine,
                          arrivals = std::move(arrivals), mbarrier, write] {
    if (mbarrier->phase + 1 != write.time)
      return machine.fail(write.statement,
                          "an mbarrier's phase ended before the bytes of " +
                              describe(*write.statement) + " had arrived");
    for (const auto &[target, data] : arrivals)
      std::ranges::copy(data, target);
    mbarrier->pendingBytes -= arrivals.size() * chunkBytes;
    mbarrier->advance();
  });
}

static void storeChunks(Warp &warp, unsigned lane,
                        std::span<const Chunk> chunks) {
  WarpState &state = *warp.state;
  SharedAccess read =
      state.stamp(Direction::Read, Means::Tma, state.bulkStores.agent,
                  state.bulkStores.open());
  for (const Chunk &chunk : chunks) {
    std::optional<SharedPlace> place =
        state.findShared(chunk.shared, chunkBytes, chunkBytes, Direction::Read);
    // The hardware writes a whole chunk, also where a row ends inside it.
    if (place && chunk.bytes && state.touch(*place, chunkBytes, read, lane))
      if (uint8_t *target = warp.access(Space::Global, chunk.global, chunkBytes,
                                        chunkBytes, Direction::Write, lane))
        std::memcpy(target, place->data(), chunkBytes);
  }
}

static void decodeBulkCopy(Decoder &decoder) {
  if (decoder.accept("commit_group"))
    return decoder.define(Category::Synchronization, [](Warp &warp) {
      ++warp.state->bulkStores.committed;
    });
  if (decoder.accept("wait_group")) {
    decoder.accept("read");
    unsigned pending = decoder.immediate();
    return decoder.define(Category::Synchronization, [=](Warp &warp) {
      warp.state->waitForGroups(warp.state->bulkStores, pending);
    });
  }

  bool isTensor = decoder.accept("tensor");
  unsigned rank =
      isTensor ? decoder.requireOneOf({"1d", "2d", "3d", "4d", "5d"}) + 1 : 0;
  decoder.accept("tile");
  Space to = decoder.space(), from = decoder.space();
  bool isLoad = to == Space::Shared,
       isMulticast = isLoad && decoder.accept("multicast::cluster");
  decoder.expect(isLoad ? from == Space::Global
                        : to == Space::Global && from == Space::Shared);
  decoder.require(isLoad ? "mbarrier::complete_tx::bytes" : "bulk_group");
  Operand shared = decoder.operand(Kind::Address),
          global = decoder.operand(Kind::Address);
  if (!isLoad)
    std::swap(shared, global);
  decoder.expect(global.slots.size() == rank + 1);
  Slot size = isTensor ? zeroSlot : decoder.source();
  Operand mbarrier = isLoad ? decoder.operand(Kind::Address) : Operand();
  Slot receivers = isMulticast ? decoder.source() : zeroSlot;
  if (decoder.accept("L2::cache_hint"))
    decoder.source();

  decoder.define(Category::AsyncCopy, [=](Warp &warp) {
    warp.forEachLane([&](unsigned lane) {
      uint32_t start = addressOf(warp, shared, lane);
      std::vector<Chunk> chunks =
          isTensor ? chunksOfBox(warp, lane, start, global)
                   : chunksOfRun(warp, start, addressOf(warp, global, lane),
                                 warp[size][lane]);
      if (!isLoad)
        return storeChunks(warp, lane, chunks);
      if (!isMulticast)
        return loadChunks(warp, lane, chunks, addressOf(warp, mbarrier, lane),
                          std::identity());
      for (uint32_t ranks = uint16_t(warp[receivers][lane]); ranks;
           ranks &= ranks - 1)
        loadChunks(warp, lane, chunks, addressOf(warp, mbarrier, lane),
                   [&](uint64_t address) {
                     return address % (1 << rankShift) +
                            ((std::countr_zero(ranks) + 1) << rankShift);
                   });
    });
  });
}

void emu::decodeCopy(Decoder &decoder) {
  if (decoder.name() != "cp")
    return;
  decoder.require("async");
  if (decoder.accept("bulk"))
    decodeBulkCopy(decoder);
  else
    decodeThreadCopy(decoder);
}
