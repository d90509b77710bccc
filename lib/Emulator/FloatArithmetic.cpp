//===- FloatArithmetic.cpp - Floating-point arithmetic --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An approximate instruction gives the correctly rounded value, which is within
// its bound but not always the hardware's.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <cmath>

using namespace heddle::emu;
using enum Category;

constexpr ScalarType f32 = {ScalarType::Kind::Float, 32};

static FloatFormat decodeFormat(Decoder &decoder, ScalarType type) {
  return {.type = type, .flushes = type.bits < 64 && decoder.accept("ftz")};
}

static FloatFormat decodeRoundedFormat(Decoder &decoder, ScalarType type,
                                       bool needsRounding) {
  FloatFormat format = decodeFormat(decoder, type);
  std::optional<unsigned> mode = decoder.acceptOneOf({"rn", "rz", "rm", "rp"});
  decoder.expect(mode || !needsRounding);
  format.rounding = Rounding(mode.value_or(0));
  format.saturates = decoder.accept("sat");
  return format;
}

/// \p function takes \p Count doubles and gives one.
template <size_t Count, typename Function>
static void defineFloat(Decoder &decoder, Category category, FloatFormat format,
                        Function function) {
  defineElementwise<Count>(decoder, category, format.type, [=](auto... bits) {
    return format.write(function(format.read(bits)...));
  });
}

/// Whether the host's `float` does the same, but for the bits of a NaN.
static bool isNative(FloatFormat format) {
  return format.type == f32 && format.rounding == Rounding::NearestEven &&
         !format.flushes && !format.saturates;
}

static float readSingle(uint64_t bits) {
  return std::bit_cast<float>(uint32_t(bits));
}

static uint32_t writeSingle(float value) {
  return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value);
}

template <typename Function>
static void decodeBinary(Decoder &decoder, ScalarType type) {
  FloatFormat format = decodeRoundedFormat(decoder, type, false);
  if (isNative(format))
    return defineLanewise<2>(decoder, Float, [](uint64_t a, uint64_t b) {
      return writeSingle(Function()(readSingle(a), readSingle(b)));
    });
  defineFloat<2>(decoder, Float, format, [=](double a, double b) {
    if constexpr (std::is_same_v<Function, std::multiplies<>>)
      return format.rounded([](double x, double y, double) { return x * y; }, a,
                            b);
    else
      return format.multiplyAdd(
          b, std::is_same_v<Function, std::plus<>> ? 1 : -1, a);
  });
}

using FmaSlots = std::array<Slot, 4>;

[[gnu::always_inline]] static inline void fuseSingles(Warp &warp,
                                                      FmaSlots slots) {
  const Lanes &a = warp[slots[1]], &b = warp[slots[2]], &c = warp[slots[3]];
  Lanes results;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    results[lane] = writeSingle(std::fma(
        readSingle(a[lane]), readSingle(b[lane]), readSingle(c[lane])));
  writeActive(warp, slots[0], results);
}

#ifdef __x86_64__
/// Baseline x86 has no such instruction, and would make a call for each lane.
[[gnu::target("avx2,fma")]] static void fuseSinglesWithAvx(Warp &warp,
                                                           FmaSlots slots) {
  fuseSingles(warp, slots);
}
#endif

static Action singleFma(FmaSlots slots) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return [=](Warp &warp) { fuseSinglesWithAvx(warp, slots); };
#endif
  return [=](Warp &warp) { fuseSingles(warp, slots); };
}

static void decodeFma(Decoder &decoder, ScalarType type) {
  FloatFormat format = decodeRoundedFormat(decoder, type, true);
  format.rectifies = type.bits == 16 && decoder.accept("relu");
  if (isNative(format))
    return decoder.define(Float,
                          singleFma({decoder.destination(), decoder.source(),
                                     decoder.source(), decoder.source()}));
  defineFloat<3>(decoder, Float, format, [=](double a, double b, double c) {
    return format.multiplyAdd(a, b, c);
  });
}

static void decodeDiv(Decoder &decoder, ScalarType type) {
  bool isFast = type == f32 && decoder.accept("approx");
  bool isFull = type == f32 && decoder.accept("full");
  FloatFormat format = decodeRoundedFormat(decoder, type, !isFast && !isFull);
  defineFloat<2>(decoder, Special, format, [=](double a, double b) {
    // The fast one multiplies by a reciprocal, which underflows.
    if (isFast && std::abs(b) > 0x1p126)
      b *= INFINITY;
    return format.rounded([](double x, double y, double) { return x / y; }, a,
                          b);
  });
}

static double reciprocal(double x) { return 1 / x; }
static double squareRoot(double x) { return std::sqrt(x); }
static double reciprocalRoot(double x) { return 1 / std::sqrt(x); }

/// `.approx.ftz.f64` reads and writes only the upper halves.
static void defineCoarse(Decoder &decoder, ScalarType type,
                         double (*function)(double)) {
  constexpr uint64_t upper = ~lowBits(32);
  FloatFormat format = {.type = type, .flushes = true};
  defineLanewise<1>(decoder, Special, [=](uint64_t a) {
    double result = function(format.read(a & upper));
    return (std::isnan(result) ? INT64_MAX : format.write(result)) & upper;
  });
}

template <double (*Function)(double), bool HasExactForm = false>
static void decodeFunction(Decoder &decoder, ScalarType type) {
  bool isApproximate = decoder.accept("approx");
  decoder.expect(isApproximate || HasExactForm);
  if (isApproximate && type.bits == 64 && decoder.accept("ftz"))
    return defineCoarse(decoder, type, Function);
  FloatFormat format = decodeRoundedFormat(decoder, type, !isApproximate);
  defineFloat<1>(decoder, Special, format, [=](double a) {
    return format.rounded([](double x, double, double) { return Function(x); },
                          a);
  });
}

template <bool IsMaximum>
static void decodeExtreme(Decoder &decoder, ScalarType type) {
  bool keepsNan = decoder.accept("NaN"), mixesSigns = decoder.accept("xorsign");
  if (mixesSigns)
    decoder.require("abs");
  auto choose = [=](double a, double b) {
    if (std::isnan(a) || std::isnan(b))
      return std::isnan(a) == keepsNan ? a : b;
    bool isLess = a == b ? std::signbit(a) : a < b;
    return isLess == IsMaximum ? b : a;
  };
  defineFloat<2>(decoder, Float, decodeFormat(decoder, type),
                 [=](double a, double b) {
                   if (!mixesSigns)
                     return choose(a, b);
                   return choose(std::abs(a), std::abs(b)) *
                          (std::signbit(a) == std::signbit(b) ? 1 : -1);
                 });
}

static void decodeAbs(Decoder &decoder, ScalarType type) {
  defineFloat<1>(decoder, Float, decodeFormat(decoder, type),
                 [](double a) { return std::abs(a); });
}

static void decodeNeg(Decoder &decoder, ScalarType type) {
  defineFloat<1>(decoder, Float, decodeFormat(decoder, type), std::negate<>());
}

static void decodeCopysign(Decoder &decoder, ScalarType type) {
  decoder.expect(type.bits >= 32);
  defineLanewise<2>(
      decoder, Float,
      [magnitude = lowBits(type.bits - 1)](uint64_t sign, uint64_t value) {
        return (sign & ~magnitude) | (value & magnitude);
      });
}

static void decodeTestp(Decoder &decoder, ScalarType type) {
  unsigned test = decoder.requireOneOf(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  defineLanewise<1>(decoder, Float, [=](uint64_t bits) {
    double a = decodeFloat(type, bits);
    bool isSubnormal = a != 0 && flushSubnormal(type, a) == 0;
    // PTX counts the zeros as normal.
    return std::array{std::isfinite(a),
                      std::isinf(a),
                      !std::isnan(a),
                      std::isnan(a),
                      std::isfinite(a) && !isSubnormal,
                      isSubnormal}[test];
  });
}

const Operations &heddle::emu::floatOperations() {
  static const Operations operations = {
      {"add", decodeBinary<std::plus<>>},
      {"sub", decodeBinary<std::minus<>>},
      {"mul", decodeBinary<std::multiplies<>>},
      {"fma", decodeFma},
      {"mad", decodeFma},
      {"div", decodeDiv},
      {"rcp", decodeFunction<reciprocal, true>},
      {"sqrt", decodeFunction<squareRoot, true>},
      {"rsqrt", decodeFunction<reciprocalRoot>},
      {"ex2", decodeFunction<::exp2>},
      {"lg2", decodeFunction<::log2>},
      {"sin", decodeFunction<::sin>},
      {"cos", decodeFunction<::cos>},
      {"tanh", decodeFunction<::tanh>},
      {"min", decodeExtreme<false>},
      {"max", decodeExtreme<true>},
      {"abs", decodeAbs},
      {"neg", decodeNeg},
      {"copysign", decodeCopysign},
      {"testp", decodeTestp}};
  return operations;
}
