//===- Integer.cpp - Integer arithmetic -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace heddle::emu;
using enum Category;

constexpr ScalarType s32 = {ScalarType::Kind::Signed, 32};

static uint64_t multiplyHigh(ScalarType type, uint64_t a, uint64_t b) {
  IntegerFormat format(type);
  return uint64_t(__uint128_t(format.value(a)) * format.value(b) >> type.bits);
}

namespace {
enum class Chain : uint8_t { Add, Subtract, MultiplyLow, MultiplyHigh };
} // namespace

/// Whether this is `addc`, `subc` or `madc`.
static bool readsCarry(const Decoder &decoder) {
  return decoder.name().ends_with('c');
}

/// Defines the instruction if it reads or writes the carry.
static bool decodeCarrying(Decoder &decoder, ScalarType type, Chain chain) {
  bool reads = readsCarry(decoder), writes = decoder.accept("cc");
  if (!reads && !writes)
    return false;
  decoder.expect(type.bits >= 32);
  Slot destination = decoder.destination(), a = decoder.source();
  Slot factor = chain >= Chain::MultiplyLow ? decoder.source() : zeroSlot;
  Slot b = decoder.source();
  uint64_t mask = lowBits(type.bits);
  decoder.define(Integer, [=](Warp &warp) {
    warp.forEachLane([&](unsigned lane) {
      uint64_t left = warp[a][lane];
      if (chain == Chain::MultiplyLow)
        left *= warp[factor][lane];
      else if (chain == Chain::MultiplyHigh)
        left = multiplyHigh(type, left, warp[factor][lane]);
      __uint128_t right =
          __uint128_t(warp[b][lane] & mask) + (warp.carry >> lane & reads);
      __uint128_t result =
          (left & mask) + (chain == Chain::Subtract ? -right : right);
      warp[destination][lane] = uint64_t(result);
      if (writes)
        warp.carry = (warp.carry & ~(1u << lane)) | uint32_t(result > mask)
                                                        << lane;
    });
  });
  return true;
}

template <typename Combine>
static void decodeSum(Decoder &decoder, ScalarType type) {
  if (decodeCarrying(decoder, type,
                     std::is_same_v<Combine, std::plus<>> ? Chain::Add
                                                          : Chain::Subtract))
    return;
  if (type != s32 || !decoder.accept("sat"))
    return defineElementwise<2>(decoder, Integer, type, Combine());
  defineLanewise<2>(
      decoder, Integer, [format = IntegerFormat(type)](uint64_t a, uint64_t b) {
        return format.saturate(Combine()(format.value(a), format.value(b)));
      });
}

/// `mul` with 2 sources, and `mad` with 3.
template <size_t Count>
static void decodeProduct(Decoder &decoder, ScalarType type) {
  enum { Low, High, Wide };
  unsigned part = decoder.requireOneOf({"lo", "hi", "wide"});
  decoder.expect(type.count == 1 &&
                 (part != Wide || (type.bits < 64 && !readsCarry(decoder))));
  if (Count == 3 && part != Wide &&
      decodeCarrying(decoder, type,
                     part == Low ? Chain::MultiplyLow : Chain::MultiplyHigh))
    return;
  if (part == High)
    return defineLanewise<Count>(decoder, Integer,
                                 [=](uint64_t a, uint64_t b, uint64_t c = 0) {
                                   return multiplyHigh(type, a, b) + c;
                                 });
  defineLanewise<Count>(
      decoder, Integer,
      [format = IntegerFormat(type)](uint64_t a, uint64_t b, uint64_t c = 0) {
        return format.extend(a) * format.extend(b) + c;
      });
}

/// PTX leaves the result of a division by zero open; here every bit is set.
template <typename Divide>
static void decodeDivision(Decoder &decoder, ScalarType type) {
  decoder.expect(type.count == 1);
  defineLanewise<2>(
      decoder, Integer, [format = IntegerFormat(type)](uint64_t a, uint64_t b) {
        return format.extend(b)
                   ? uint64_t(Divide()(format.value(a), format.value(b)))
                   : UINT64_MAX;
      });
}

template <typename Prefer>
static void decodeExtreme(Decoder &decoder, ScalarType type) {
  IntegerFormat format(type);
  uint64_t floor = format.sign && decoder.accept("relu") ? format.rank(0) : 0;
  defineElementwise<2>(decoder, Integer, type, [=](uint64_t a, uint64_t b) {
    return std::max(std::min(format.rank(a), format.rank(b), Prefer()), floor) -
           format.sign;
  });
}

static void decodeAbs(Decoder &decoder, ScalarType type) {
  defineElementwise<1>(decoder, Integer, type,
                       [format = IntegerFormat(type)](uint64_t a) {
                         return format.isNegative(a) ? -a : a;
                       });
}

static void decodeNeg(Decoder &decoder, ScalarType type) {
  defineElementwise<1>(decoder, Integer, type, std::negate<>());
}

/// `dp4a` with 4 terms, and `dp2a` with 2.
template <unsigned Terms>
static void decodeDotProduct(Decoder &decoder, ScalarType type) {
  ScalarType second = decoder.type();
  decoder.expect(type.bits == 32 && second.bits == 32 && !second.isFloat());
  unsigned firstByte = Terms == 2 ? 2 * decoder.requireOneOf({"lo", "hi"}) : 0;
  IntegerFormat left(32 / Terms, type == s32), right(8, second == s32);
  defineLanewise<3>(decoder, Integer,
                    [=](uint64_t a, uint64_t b, uint64_t sum) {
                      for (unsigned i = 0; i < Terms; ++i)
                        sum += left.extend(a >> 32 / Terms * i) *
                               right.extend(b >> 8 * (firstByte + i));
                      return sum;
                    });
}

const Operations &heddle::emu::integerOperations() {
  static const Operations operations = {{"add", decodeSum<std::plus<>>},
                                        {"addc", decodeSum<std::plus<>>},
                                        {"sub", decodeSum<std::minus<>>},
                                        {"subc", decodeSum<std::minus<>>},
                                        {"mul", decodeProduct<2>},
                                        {"mad", decodeProduct<3>},
                                        {"madc", decodeProduct<3>},
                                        {"div", decodeDivision<std::divides<>>},
                                        {"rem", decodeDivision<std::modulus<>>},
                                        {"min", decodeExtreme<std::less<>>},
                                        {"max", decodeExtreme<std::greater<>>},
                                        {"abs", decodeAbs},
                                        {"neg", decodeNeg},
                                        {"dp4a", decodeDotProduct<4>},
                                        {"dp2a", decodeDotProduct<2>}};
  return operations;
}
