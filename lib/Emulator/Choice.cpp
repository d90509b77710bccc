//===- Choice.cpp - Comparisons and selections ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace heddle::emu;

namespace {
/// A comparison is the set of the relations for which it holds.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// The modifiers and sources of `set` and `setp`.
class Comparison {
public:
  Comparison(Decoder &decoder, ScalarType type);

  /// Of one element of the sources, in bit 0.
  Lanes evaluate(Warp &warp, unsigned element, bool isInverted = false) const;

private:
  FloatFormat format;
  unsigned relations;
  /// `.and`, `.or` or `.xor`, with a third source.
  std::optional<unsigned> logic;
  Slot left, right, other = zeroSlot;
  bool isOtherNegated = false;
};
} // namespace

static Category categoryOf(ScalarType type) {
  return type.isFloat() ? Category::Float : Category::Integer;
}

static unsigned decodeRelations(Decoder &decoder, ScalarType type) {
  if (type.kind == ScalarType::Kind::Unsigned)
    if (std::optional<unsigned> place =
            decoder.acceptOneOf({"lo", "ls", "hi", "hs"}))
      return std::array<unsigned, 4>{Less, Less | Equal, Greater,
                                     Greater | Equal}[*place];
  // In the order of their sets.
  unsigned relations =
      1 +
      decoder.requireOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                            "ltu", "equ", "leu", "gtu", "neu", "geu"});
  decoder.expect(type.isFloat() || relations < (Less | Equal | Greater));
  return relations;
}

template <typename T>
static unsigned relate(T a, T b) {
  return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

Comparison::Comparison(Decoder &decoder, ScalarType type)
    : format{.type = type, .flushes = type.isFloat() && decoder.accept("ftz")},
      relations(decodeRelations(decoder, type)),
      logic(decoder.acceptOneOf({"and", "or", "xor"})), left(decoder.source()),
      right(decoder.source()) {
  decoder.expect(type.bits >= 16);
  if (!logic)
    return;
  Operand predicate = decoder.operand(Operand::Kind::Value);
  other = predicate.slots.front();
  isOtherNegated = predicate.isNegated;
}

Lanes Comparison::evaluate(Warp &warp, unsigned element,
                           bool isInverted) const {
  unsigned wanted = isInverted ? ~relations : relations;
  auto compare = [&](auto read) {
    return mapLanes(
        [=](uint64_t a, uint64_t b) {
          return (relate(read(a >> 16 * element), read(b >> 16 * element)) &
                  wanted) != 0;
        },
        warp[left], warp[right]);
  };
  IntegerFormat integers(format.type);
  Lanes results =
      format.type.isFloat()
          ? compare([&](uint64_t bits) { return format.read(bits); })
          : compare([=](uint64_t bits) { return integers.rank(bits); });
  if (!logic)
    return results;
  return mapLanes(
      [&](uint64_t a, uint64_t bits) {
        uint64_t b = (bits & 1) ^ isOtherNegated;
        return std::array{a & b, a | b, a ^ b}[*logic];
      },
      results, warp[other]);
}

static void decodeSetp(Decoder &decoder, ScalarType type) {
  std::pair<Slot, Slot> results = decoder.destinationPair();
  Comparison comparison(decoder, type);
  decoder.define(categoryOf(type), [=](Warp &warp) {
    Lanes first = comparison.evaluate(warp, 0);
    // The second is of the upper elements, or else of the opposite comparison.
    if (results.second != sinkSlot)
      writeActive(warp, results.second,
                  comparison.evaluate(warp, type.count - 1, type.count == 1));
    writeActive(warp, results.first, first);
  });
}

static void decodeSet(Decoder &decoder, ScalarType resultType) {
  ScalarType type = decoder.type();
  Slot destination = decoder.destination();
  Comparison comparison(decoder, type);
  uint64_t truth = resultType.isFloat() ? encodeFloat(resultType, 1)
                                        : lowBits(resultType.bits / type.count);
  decoder.define(categoryOf(type), [=](Warp &warp) {
    Lanes upper = type.count == 2 ? comparison.evaluate(warp, 1) : Lanes();
    auto pack = [=](uint64_t low, uint64_t high) {
      return (low | high << 16) * truth;
    };
    writeActive(warp, destination,
                mapLanes(pack, comparison.evaluate(warp, 0), upper));
  });
}

static void decodeSelp(Decoder &decoder, ScalarType) {
  defineLanewise<3>(decoder, Category::Move,
                    [](uint64_t a, uint64_t b, uint64_t predicate) {
                      return b ^ ((a ^ b) & -(predicate & 1));
                    });
}

static void decodeSlct(Decoder &decoder, ScalarType) {
  FloatFormat format = {.type = decoder.type(),
                        .flushes = decoder.accept("ftz")};
  decoder.expect(format.type.bits == 32);
  defineLanewise<3>(
      decoder, Category::Move, [=](uint64_t a, uint64_t b, uint64_t c) {
        return (format.type.isFloat() ? format.read(c) : int32_t(c)) >= 0 ? a
                                                                          : b;
      });
}

const Operations &heddle::emu::choiceOperations() {
  static const Operations operations = {{"setp", decodeSetp},
                                        {"set", decodeSet},
                                        {"selp", decodeSelp},
                                        {"slct", decodeSlct}};
  return operations;
}
