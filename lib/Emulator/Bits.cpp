//===- Bits.cpp - Logic, shifts and bit fields ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace heddle::emu;
using enum Category;

template <size_t Count, typename Function>
static void decodeLogic(Decoder &decoder, ScalarType) {
  defineLanewise<Count>(decoder, Integer, Function());
}

static void decodeCnot(Decoder &decoder, ScalarType type) {
  defineLanewise<1>(decoder, Integer, [mask = lowBits(type.bits)](uint64_t a) {
    return !(a & mask);
  });
}

static void decodeLop3(Decoder &decoder, ScalarType type) {
  decoder.expect(type.bits == 32);
  defineLanewise<4>(decoder, Integer,
                    [](uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
                      uint64_t result = 0;
                      for (unsigned row = 0; row < 8; ++row)
                        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) &
                                  (row & 1 ? c : ~c) & -(table >> row & 1);
                      return result;
                    });
}

static uint64_t shiftLeft(uint64_t bits, uint32_t count) {
  return count < 64 ? bits << count : 0;
}

static uint64_t shiftRight(IntegerFormat format, uint64_t bits,
                           uint32_t count) {
  uint64_t fill = -uint64_t(format.isNegative(bits));
  return (count < 64 ? (format.extend(bits) ^ fill) >> count : 0) ^ fill;
}

static void decodeShl(Decoder &decoder, ScalarType) {
  defineLanewise<2>(decoder, Integer, [](uint64_t a, uint32_t count) {
    return shiftLeft(a, count);
  });
}

static void decodeShr(Decoder &decoder, ScalarType type) {
  defineLanewise<2>(decoder, Integer,
                    [format = IntegerFormat(type)](uint64_t a, uint32_t count) {
                      return shiftRight(format, a, count);
                    });
}

/// Takes `.wrap` or `.clamp`, and gives what brings a count into 0 to 32.
static auto decodeLimit(Decoder &decoder, ScalarType type) {
  decoder.expect(type.bits == 32);
  bool clamps = decoder.requireOneOf({"wrap", "clamp"});
  return [=](uint32_t count) {
    return clamps ? std::min(count, 32u) : count % 32;
  };
}

static void decodeFunnelShift(Decoder &decoder, ScalarType type) {
  bool isRight = decoder.requireOneOf({"l", "r"});
  auto limit = decodeLimit(decoder, type);
  defineLanewise<3>(decoder, Integer,
                    [=](uint32_t low, uint64_t high, uint32_t count) {
                      return (high << 32 | low) >>
                             (isRight ? limit(count) : 32 - limit(count));
                    });
}

static void decodeSzext(Decoder &decoder, ScalarType type) {
  auto limit = decodeLimit(decoder, type);
  bool isSigned = type.kind == ScalarType::Kind::Signed;
  defineLanewise<2>(decoder, Integer, [=](uint64_t a, uint32_t width) {
    return IntegerFormat(limit(width), isSigned).extend(a);
  });
}

static void decodeBmsk(Decoder &decoder, ScalarType type) {
  auto limit = decodeLimit(decoder, type);
  defineLanewise<2>(decoder, Integer, [=](uint32_t start, uint32_t width) {
    return lowBits(limit(width)) << limit(start);
  });
}

static void decodeBfe(Decoder &decoder, ScalarType type) {
  IntegerFormat format(type);
  defineLanewise<3>(decoder, Integer,
                    [=](uint64_t a, uint8_t start, uint8_t width) {
                      return IntegerFormat(width, format.sign)
                          .extend(shiftRight(format, a, start));
                    });
}

static void decodeBfi(Decoder &decoder, ScalarType) {
  defineLanewise<4>(
      decoder, Integer,
      [](uint64_t field, uint64_t base, uint8_t start, uint8_t width) {
        uint64_t mask = shiftLeft(lowBits(width), start);
        return (base & ~mask) | (shiftLeft(field, start) & mask);
      });
}

static void decodeBfind(Decoder &decoder, ScalarType type) {
  bool givesShift = decoder.accept("shiftamt");
  IntegerFormat format(type);
  defineLanewise<1>(decoder, Integer, [=](uint64_t a) {
    unsigned width =
        std::bit_width((format.isNegative(a) ? ~a : a) & format.mask);
    return givesShift && width ? type.bits - width : width - 1;
  });
}

static void decodeClz(Decoder &decoder, ScalarType type) {
  defineLanewise<1>(decoder, Integer, [=](uint64_t a) {
    return type.bits - std::bit_width(a & lowBits(type.bits));
  });
}

static void decodePopc(Decoder &decoder, ScalarType type) {
  defineLanewise<1>(decoder, Integer, [=](uint64_t a) {
    return std::popcount(a & lowBits(type.bits));
  });
}

static void decodeBrev(Decoder &decoder, ScalarType type) {
  defineLanewise<1>(decoder, Integer, [=](uint64_t a) {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < type.bits; ++bit)
      reversed = reversed << 1 | (a >> bit & 1);
    return reversed;
  });
}

static void decodePrmt(Decoder &decoder, ScalarType type) {
  // A mode stands for one of four selectors.
  static constexpr uint16_t selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  std::optional<unsigned> mode =
      decoder.acceptOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  decoder.expect(type.bits == 32);
  defineLanewise<3>(
      decoder, Integer, [=](uint32_t low, uint64_t high, uint32_t control) {
        uint32_t selector = mode ? selectors[*mode][control % 4] : control;
        uint32_t result = 0;
        for (unsigned place = 0; place < 4; ++place, selector >>= 4) {
          auto byte = int8_t((high << 32 | low) >> 8 * (selector & 7));
          result |= uint32_t(uint8_t(selector & 8 ? byte >> 7 : byte))
                    << 8 * place;
        }
        return result;
      });
}

const Operations &heddle::emu::bitOperations() {
  static const Operations operations = {{"and", decodeLogic<2, std::bit_and<>>},
                                        {"or", decodeLogic<2, std::bit_or<>>},
                                        {"xor", decodeLogic<2, std::bit_xor<>>},
                                        {"not", decodeLogic<1, std::bit_not<>>},
                                        {"cnot", decodeCnot},
                                        {"lop3", decodeLop3},
                                        {"shl", decodeShl},
                                        {"shr", decodeShr},
                                        {"shf", decodeFunnelShift},
                                        {"szext", decodeSzext},
                                        {"bmsk", decodeBmsk},
                                        {"bfe", decodeBfe},
                                        {"bfi", decodeBfi},
                                        {"bfind", decodeBfind},
                                        {"clz", decodeClz},
                                        {"popc", decodePopc},
                                        {"brev", decodeBrev},
                                        {"prmt", decodePrmt}};
  return operations;
}
