//===- MemoryInstructions.cpp - Moves, loads, stores and atomics ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Floats.h"
#include "Machine.h"

#include <cstring>
#include <mutex>

using namespace heddle::emu;
using Kind = Operand::Kind;

static uint64_t truncate(uint64_t value, unsigned bits) {
  return value << (64 - bits) >> (64 - bits);
}

static int64_t signExtend(uint64_t value, unsigned bits) {
  return int64_t(value << (64 - bits)) >> (64 - bits);
}

static void decodeMove(Decoder &decoder) {
  unsigned bits = decoder.type().bytes() * 8;
  if (decoder.hasOperand(Kind::Vector)) {
    std::vector<Slot> parts = decoder.operand(Kind::Vector).slots;
    Slot whole = decoder.source();
    decoder.expect(!parts.empty() && bits >= 8 * parts.size());
    return decoder.define(Category::Move, [=](Warp &warp) {
      warp.forEachLane([&](unsigned lane) {
        uint64_t value = warp[whole][lane];
        for (size_t part = 0; part < parts.size(); ++part)
          warp[parts[part]][lane] = value >> (part * bits / parts.size());
      });
    });
  }

  Slot target = decoder.destination();
  if (decoder.hasOperand(Kind::Vector)) {
    std::vector<Slot> parts = decoder.operand(Kind::Vector).slots;
    decoder.expect(!parts.empty() && bits >= 8 * parts.size());
    return decoder.define(Category::Move, [=](Warp &warp) {
      unsigned each = bits / parts.size();
      warp.forEachLane([&](unsigned lane) {
        uint64_t value = 0;
        for (size_t part = 0; part < parts.size(); ++part)
          value |= truncate(warp[parts[part]][lane], each) << (part * each);
        warp[target][lane] = value;
      });
    });
  }

  // The assembler gives both ends of a copy one register, so a copy of an
  // accumulator in flight is in flight too, and no use of it.
  Slot source = decoder.source();
  decoder.exemptOperands();
  decoder.define(Category::Move, [=](Warp &warp) {
    Lanes &to = warp[target], &from = warp[source];
    warp.forEachLane([&](unsigned lane) { to[lane] = from[lane]; });
    warp.state->claims[target] = warp.state->claims[source];
  });
}

/// Takes what orders or caches an access. Warps take turns, and blocks order
/// each other only by atomics, so none of it changes a result.
static void acceptHints(Decoder &decoder) {
  decoder.acceptOneOf(
      {"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  decoder.acceptOneOf({"cta", "cluster", "gpu", "sys"});
  decoder.acceptOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  decoder.accept("nc");
  while (!decoder.acceptPrefixed("L1::").empty() ||
         !decoder.acceptPrefixed("L2::").empty())
    continue;
}

static void decodeAccess(Decoder &decoder, Direction direction) {
  bool hasPolicy = decoder.accept("L2::cache_hint"),
       isRead = direction == Direction::Read;
  acceptHints(decoder);
  Space space = decoder.space();
  std::optional<unsigned> vector = decoder.acceptOneOf({"v2", "v4"});
  unsigned count = vector ? 2 << *vector : 1;
  ScalarType type = decoder.type();
  unsigned each = type.bytes(), bytes = each * count;
  decoder.expect(each > 0 && bytes <= 16);
  std::vector<Slot> values =
      isRead ? decoder.destinations(count) : std::vector<Slot>();
  Operand address = decoder.operand(Kind::Address);
  if (!isRead)
    values = decoder.sources(count);
  if (hasPolicy)
    decoder.source();

  Category category = Category::OtherMemory;
  if (space == Space::Global || space == Space::Shared)
    category = space == Space::Global
                   ? (isRead ? Category::GlobalLoad : Category::GlobalStore)
                   : (isRead ? Category::SharedLoad : Category::SharedStore);
  decoder.define(category, [=](Warp &warp) {
    Lanes addresses;
    warp.forEachLane([&](unsigned lane) {
      uint8_t *data =
          warp.access(space, addresses[lane] = addressOf(warp, address, lane),
                      bytes, bytes, direction, lane);
      for (unsigned part = 0; data && part < count; ++part, data += each) {
        uint64_t &value = warp[values[part]][lane];
        if (!isRead) {
          std::memcpy(data, &value, each);
          continue;
        }
        value = 0;
        std::memcpy(&value, data, each);
        if (type.kind == ScalarType::Kind::Signed)
          value = signExtend(value, type.bits);
      }
    });
    warp.state->countAccess(space, addresses, bytes, direction, warp.active);
  });
}

namespace {
enum class Atomic : uint8_t {
  Add,
  Min,
  Max,
  And,
  Or,
  Xor,
  Increment,
  Decrement,
  Exchange,
  CompareAndSwap
};
} // namespace

static uint64_t addFloats(ScalarType type, uint64_t old, uint64_t operand,
                          bool flushes) {
  ScalarType element = {type.kind, type.bits};
  auto flush = [&](uint64_t bits) {
    return flushes && !(bits & 0x7F800000) ? bits & 0x80000000 : bits;
  };
  uint64_t result = 0;
  for (unsigned shift = 0; shift < type.bits * type.count; shift += type.bits) {
    auto part = [&](uint64_t bits) {
      return decodeFloat(element, flush(truncate(bits >> shift, type.bits)));
    };
    result |= flush(encodeFloat(element, part(old) + part(operand))) << shift;
  }
  return result;
}

static uint64_t applyAtomic(Atomic operation, ScalarType type, uint64_t old,
                            uint64_t operand, uint64_t replacement) {
  bool isLess =
      type.kind == ScalarType::Kind::Signed
          ? signExtend(operand, type.bits) < signExtend(old, type.bits)
          : operand < old;
  switch (operation) {
  case Atomic::Add:
    return old + operand;
  case Atomic::Min:
    return isLess ? operand : old;
  case Atomic::Max:
    return isLess ? old : operand;
  case Atomic::And:
    return old & operand;
  case Atomic::Or:
    return old | operand;
  case Atomic::Xor:
    return old ^ operand;
  case Atomic::Increment:
    return old >= operand ? 0 : old + 1;
  case Atomic::Decrement:
    return old == 0 || old > operand ? operand : old - 1;
  case Atomic::Exchange:
    return operand;
  case Atomic::CompareAndSwap:
    return old == operand ? replacement : old;
  }
  return old;
}

static uint8_t *accessAtomically(Warp &warp, Space space, uint64_t address,
                                 unsigned bytes, unsigned lane) {
  if (space != Space::Shared)
    return warp.access(space, address, bytes, bytes, Direction::Read, lane);
  WarpState &state = *warp.state;
  std::optional<SharedPlace> place =
      state.findShared(address, bytes, bytes, Direction::Write);
  SharedAccess access = state.stamp(Direction::Write, lane);
  access.means = SharedAccess::Means::Atomic;
  return place && state.touch(*place, bytes, access, lane) ? place->data()
                                                           : nullptr;
}

static void decodeAtomic(Decoder &decoder) {
  acceptHints(decoder);
  decoder.accept("noftz");
  Space declared = decoder.space();
  auto operation = Atomic(decoder.requireOneOf(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
  ScalarType type = decoder.type();
  unsigned bytes = type.bytes();
  decoder.expect(bytes >= 2 && (!type.isFloat() || operation == Atomic::Add));
  Slot result = decoder.name() == "atom" ? decoder.destination() : sinkSlot;
  Operand address = decoder.operand(Kind::Address);
  Slot operand = decoder.source(),
       replacement =
           operation == Atomic::CompareAndSwap ? decoder.source() : zeroSlot;
  decoder.define(Category::Atomic, [=](Warp &warp) {
    // Blocks run on several of the host's threads.
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    warp.forEachLane([&](unsigned lane) {
      uint64_t at = addressOf(warp, address, lane), old = 0,
               value = truncate(warp[operand][lane], bytes * 8);
      Space space = declared == Space::Generic ? spaceOf(at) : declared;
      uint8_t *data = accessAtomically(warp, space, at, bytes, lane);
      if (!data)
        return;
      std::memcpy(&old, data, bytes);
      // In global memory, an f32 sum flushes subnormals.
      value = type.isFloat()
                  ? addFloats(type, old, value,
                              type.bits == 32 && space == Space::Global)
                  : applyAtomic(operation, type, old, value,
                                warp[replacement][lane]);
      std::memcpy(data, &value, bytes);
      warp[result][lane] = old;
    });
  });
}

static void decodeAddressConversion(Decoder &decoder) {
  bool isToSpace = decoder.accept("to");
  uint64_t window = windowOf(decoder.space());
  decoder.type();
  Slot target = decoder.destination(), source = decoder.source();
  decoder.define(Category::Integer, [=](Warp &warp) {
    warp.forEachLane([&](unsigned lane) {
      uint64_t address = warp[source][lane];
      warp[target][lane] =
          !window ? address : uint32_t(address) + (isToSpace ? 0 : window);
    });
  });
}

static void decodeMapAddress(Decoder &decoder) {
  uint64_t window =
      decoder.space() == Space::Generic ? windowOf(Space::Shared) : 0;
  decoder.type();
  Slot target = decoder.destination(), source = decoder.source(),
       rank = decoder.source();
  decoder.define(Category::Integer, [=](Warp &warp) {
    warp.forEachLane([&](unsigned lane) {
      warp[target][lane] = window + truncate(warp[source][lane], rankShift) +
                           ((truncate(warp[rank][lane], 7) + 1) << rankShift);
    });
  });
}

void heddle::emu::decodeMemory(Decoder &decoder) {
  std::string_view name = decoder.name();
  if (name == "mov") {
    decodeMove(decoder);
  } else if (name == "ld" || name == "st") {
    decodeAccess(decoder, name == "ld" ? Direction::Read : Direction::Write);
  } else if (name == "atom" || name == "red") {
    decodeAtomic(decoder);
  } else if (name == "cvta") {
    decodeAddressConversion(decoder);
  } else if (name == "mapa") {
    decodeMapAddress(decoder);
  } else if (name == "prefetch") {
    acceptHints(decoder);
    decoder.space();
    decoder.acceptOneOf({"L1", "L2", "tensormap"});
    decoder.operand(Kind::Address);
    decoder.define(Category::OtherMemory, [](Warp &) {});
  }
}
