//===- Conversion.cpp - The cvt instruction -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A destination register may be wider than its type, so every integer result is
// extended to 64 bits.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <cmath>

using namespace heddle::emu;
using enum Category;

constexpr ScalarType f32 = {ScalarType::Kind::Float, 32};

static std::optional<Rounding> asRounding(std::optional<unsigned> place) {
  return place ? std::optional(Rounding(*place)) : std::nullopt;
}

static std::optional<Rounding> acceptRounding(Decoder &decoder) {
  return asRounding(decoder.acceptOneOf({"rn", "rz", "rm", "rp", "rna"}));
}

static std::optional<Rounding> acceptIntegerRounding(Decoder &decoder) {
  return asRounding(decoder.acceptOneOf({"rni", "rzi", "rmi", "rpi"}));
}

static double roundToInteger(double value, std::optional<Rounding> rounding) {
  if (!rounding)
    return value;
  switch (*rounding) {
  case Rounding::Zero:
    return std::trunc(value);
  case Rounding::Down:
    return std::floor(value);
  case Rounding::Up:
    return std::ceil(value);
  default:
    return std::nearbyint(value);
  }
}

static void decodeIntegerToInteger(Decoder &decoder, IntegerFormat to,
                                   IntegerFormat from) {
  if (decoder.accept("sat"))
    return defineLanewise<1>(decoder, Conversion, [=](uint64_t a) {
      return to.saturate(from.value(a));
    });
  defineLanewise<1>(decoder, Conversion,
                    [=](uint64_t a) { return to.extend(from.extend(a)); });
}

static void decodeFloatToInteger(Decoder &decoder, ScalarType type,
                                 FloatFormat from) {
  std::optional<Rounding> rounding = acceptIntegerRounding(decoder);
  decoder.expect(rounding.has_value());
  decoder.accept("sat");
  IntegerFormat to(type);
  bool isWide = type.bits == 64 || from.type.bits == 64;
  uint64_t ofNan = to.extend(uint64_t(isWide) << (type.bits - 1));
  defineLanewise<1>(decoder, Conversion, [=](uint64_t a) {
    double value = roundToInteger(from.read(a), rounding);
    return std::isnan(value)
               ? ofNan
               : to.saturate(__int128(std::clamp(value, -0x1p64, 0x1p64)));
  });
}

static void decodeIntegerToFloat(Decoder &decoder, FloatFormat to,
                                 IntegerFormat from) {
  defineLanewise<1>(decoder, Conversion, [=](uint64_t a) {
    // A double holds each half exactly.
    __int128 value = from.value(a);
    return to.write(
        to.multiplyAdd(double(int64_t(value >> 32)), 0x1p32, uint32_t(value)));
  });
}

static void decodeFloatToFloat(Decoder &decoder, FloatFormat to,
                               FloatFormat from) {
  std::optional<Rounding> rounding = acceptIntegerRounding(decoder);
  auto convert = [=](uint64_t a) {
    return to.write(roundToInteger(from.read(a), rounding));
  };
  auto pack = [=](uint64_t upper, uint64_t lower) {
    return convert(upper) << to.type.bits | convert(lower);
  };
  if (from.type.count == 2)
    defineLanewise<1>(decoder, Conversion,
                      [=](uint64_t a) { return pack(a >> from.type.bits, a); });
  else if (to.type.count == 2)
    defineLanewise<2>(decoder, Conversion, pack);
  else if (to.type == f32 && from.type.kind == ScalarType::Kind::BFloat &&
           !to.flushes && !to.saturates)
    defineLanewise<1>(decoder, Conversion,
                      [](uint16_t a) { return uint64_t(a) << 16; });
  else
    defineLanewise<1>(decoder, Conversion, convert);
}

void heddle::emu::decodeConversion(Decoder &decoder) {
  if (decoder.name() != "cvt")
    return;
  FloatFormat to = {decoder.type()}, from = {decoder.type()};
  bool isToFloat = to.type.isFloat(), isFromFloat = from.type.isFloat();
  decoder.expect(from.type.count <= to.type.count &&
                 (to.type.count == 1 || (isToFloat && isFromFloat)));
  if ((to.type == f32 || from.type == f32) && decoder.accept("ftz")) {
    to.flushes = to.type == f32;
    from.flushes = from.type == f32;
  }
  if (!isToFloat)
    return isFromFloat ? decodeFloatToInteger(decoder, to.type, from)
                       : decodeIntegerToInteger(decoder, IntegerFormat(to.type),
                                                IntegerFormat(from.type));

  std::optional<Rounding> rounding = acceptRounding(decoder);
  decoder.expect(rounding || (isFromFloat && to.type.bits >= from.type.bits));
  decoder.expect(rounding != Rounding::NearestAway ||
                 to.type.kind == ScalarType::Kind::TF32);
  to.rounding = rounding.value_or(Rounding::NearestEven);
  to.saturates = decoder.accept("sat");
  to.rectifies = decoder.accept("relu");
  to.staysFinite = decoder.accept("satfinite");
  if (isFromFloat)
    decodeFloatToFloat(decoder, to, from);
  else
    decodeIntegerToFloat(decoder, to, IntegerFormat(from.type));
}
