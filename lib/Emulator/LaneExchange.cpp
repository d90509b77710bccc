//===- LaneExchange.cpp - Shuffles, votes and reductions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace heddle;
using namespace heddle::emu;

/// What a lane gets from one that takes no part: a NaN in every float type.
constexpr uint64_t undefinedBits = 0x7fff7fff;

namespace {
/// What one lane is given.
struct Outcome {
  uint64_t value = 0;
  bool predicate = false;
};
} // namespace

static bool hasLane(uint32_t lanes, unsigned lane) { return lanes >> lane & 1; }

static void checkMembers(Warp &warp, unsigned lane, uint32_t members) {
  if (!hasLane(members, lane))
    warp.fail(concat("lane ", lane, " is not in its own member mask"));
  else if (uint32_t absent = members & warp.live & ~warp.active)
    warp.fail(concat("lane ", std::countr_zero(absent),
                     " is in the member mask of lane ", lane,
                     ", but does not execute the instruction with it"));
}

/// Takes the member mask. \p exchange gives the outcome for a lane and the
/// members that are present.
template <typename Exchange>
static void defineExchange(Decoder &decoder, std::pair<Slot, Slot> results,
                           Exchange exchange) {
  decoder.require("sync");
  Slot mask = decoder.source();
  Action action = [=](Warp &warp) {
    std::array<Outcome, laneCount> outcomes;
    warp.forEachLane([&](unsigned lane) {
      auto members = uint32_t(warp[mask][lane]);
      checkMembers(warp, lane, members);
      outcomes[lane] = exchange(warp, lane, members & warp.active);
    });
    warp.forEachLane([&](unsigned lane) {
      warp[results.first][lane] = outcomes[lane].value;
      warp[results.second][lane] = outcomes[lane].predicate;
    });
  };
  if (uint32_t(decoder.literalIn(mask).value_or(0)) == allLanes)
    decoder.defineCollective(Category::Shuffle, std::move(action));
  else
    decoder.define(Category::Shuffle, std::move(action));
}

static void decodeShuffle(Decoder &decoder) {
  enum { Up };
  unsigned mode = decoder.requireOneOf({"up", "down", "bfly", "idx"});
  decoder.require("b32");
  std::pair<Slot, Slot> results = decoder.destinationPair();
  Slot value = decoder.source(), selector = decoder.source(),
       control = decoder.source();
  defineExchange(
      decoder, results, [=](Warp &warp, unsigned lane, uint32_t members) {
        int own = int(lane), operand = int(warp[selector][lane] & 31);
        int clamp = int(warp[control][lane] & 31),
            segment = int(warp[control][lane] >> 8 & 31);
        auto inSegment = [&](int place) {
          return (own & segment) | (place & ~segment);
        };
        int other = std::array{own - operand, own + operand, own ^ operand,
                               inSegment(operand)}[mode];
        bool isInRange =
            mode == Up ? other >= inSegment(clamp) : other <= inSegment(clamp);
        unsigned from = isInRange ? other : own;
        return Outcome{hasLane(members, from) ? warp[value][from]
                                              : undefinedBits,
                       isInRange};
      });
}

static void decodeVote(Decoder &decoder) {
  enum { Ballot };
  unsigned mode = decoder.requireOneOf({"ballot", "all", "any", "uni"});
  decoder.require(mode == Ballot ? "b32" : "pred");
  Slot result = decoder.destination();
  Operand predicate = decoder.operand(Operand::Kind::Value);
  defineExchange(decoder, {result, sinkSlot},
                 [=](Warp &warp, unsigned, uint32_t members) {
                   uint32_t ayes = 0;
                   for (unsigned lane = 0; lane < laneCount; ++lane)
                     ayes |= uint32_t((warp[predicate.slots[0]][lane] & 1) ^
                                      predicate.isNegated)
                             << lane;
                   ayes &= members;
                   bool all = ayes == members, any = ayes != 0;
                   return Outcome{std::array<uint64_t, 4>{ayes, all, any,
                                                          all || !any}[mode]};
                 });
}

static void decodeReduction(Decoder &decoder) {
  unsigned operation =
      decoder.requireOneOf({"add", "min", "max", "and", "or", "xor"});
  ScalarType type = decoder.type();
  decoder.expect(type.bits == 32 && !type.isFloat());
  Slot result = decoder.destination(), value = decoder.source();
  auto combine = [operation, format = IntegerFormat(type)](uint64_t a,
                                                           uint64_t b) {
    bool isLess = format.rank(a) < format.rank(b);
    return std::array{a + b, isLess ? a : b, isLess ? b : a,
                      a & b, a | b,          a ^ b}[operation];
  };
  defineExchange(
      decoder, {result, sinkSlot},
      [=](Warp &warp, unsigned lane, uint32_t members) {
        uint64_t total = warp[value][lane];
        for (uint32_t rest = members & ~(1u << lane); rest; rest &= rest - 1)
          total = combine(total, warp[value][std::countr_zero(rest)]);
        return Outcome{total};
      });
}

static void decodeElect(Decoder &decoder) {
  decoder.expect(decoder.hasOperand(Operand::Kind::Pair));
  defineExchange(decoder, decoder.destinationPair(),
                 [](Warp &, unsigned lane, uint32_t members) {
                   unsigned leader = std::countr_zero(members);
                   return Outcome{leader, lane == leader};
                 });
}

static void decodeActiveMask(Decoder &decoder) {
  decoder.require("b32");
  decoder.define(Category::Move, [result = decoder.destination()](Warp &warp) {
    warp.forEachLane([&](unsigned lane) { warp[result][lane] = warp.active; });
  });
}

void heddle::emu::decodeLaneExchange(Decoder &decoder) {
  if (decoder.name() == "shfl")
    decodeShuffle(decoder);
  else if (decoder.name() == "vote")
    decodeVote(decoder);
  else if (decoder.name() == "redux")
    decodeReduction(decoder);
  else if (decoder.name() == "elect")
    decodeElect(decoder);
  else if (decoder.name() == "activemask")
    decodeActiveMask(decoder);
}
