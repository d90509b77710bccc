//===- Arithmetic.h - What the arithmetic instructions share --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_ARITHMETIC_H
#define HEDDLE_LIB_EMULATOR_ARITHMETIC_H

#include "Floats.h"
#include "Warp.h"

#include <algorithm>

namespace heddle::emu {

/// Decodes the rest of an instruction whose first type has been taken.
using Operation = void (*)(Decoder &, ScalarType);
using Operations = std::map<std::string_view, Operation>;

const Operations &integerOperations();
const Operations &bitOperations();
const Operations &floatOperations();
/// Comparisons and selections, of any type.
const Operations &choiceOperations();

/// The lowest \p count bits, or all of them.
constexpr uint64_t lowBits(uint64_t count) {
  return count < 64 ? (uint64_t(1) << count) - 1 : UINT64_MAX;
}

/// Reads integers of one type without a branch, so that loops vectorise.
struct IntegerFormat {
  IntegerFormat(unsigned bits, bool isSigned)
      : mask(lowBits(bits)), sign(isSigned ? mask - (mask >> 1) : 0) {}
  explicit IntegerFormat(ScalarType type)
      : IntegerFormat(type.bits, type.kind == ScalarType::Kind::Signed) {}

  /// An unsigned number that orders as the value does.
  uint64_t rank(uint64_t bits) const { return (bits & mask) ^ sign; }
  /// In 64 bits of two's complement.
  uint64_t extend(uint64_t bits) const { return rank(bits) - sign; }
  bool isNegative(uint64_t bits) const { return bits & sign; }
  __int128 value(uint64_t bits) const { return __int128(rank(bits)) - sign; }
  uint64_t saturate(__int128 wide) const {
    return uint64_t(std::clamp<__int128>(wide, -__int128(sign), mask - sign));
  }

  uint64_t mask, sign;
};

/// How an instruction reads and writes the elements of a float type. Between
/// the two they are doubles.
struct FloatFormat {
  double read(uint64_t bits) const {
    double value = decodeFloat(type, bits);
    return flushes ? flushSubnormal(type, value) : value;
  }
  uint64_t write(double value) const;
  /// `a * b + c`, such that `write` rounds it as if it were exact. For a type
  /// narrower than f64, a double must hold the product.
  double multiplyAdd(double a, double b, double c) const;
  /// Calls \p body with the host's rounding set for an f64.
  double rounded(double (*body)(double, double, double), double a, double b = 0,
                 double c = 0) const;

  ScalarType type;
  Rounding rounding = Rounding::NearestEven;
  /// `.ftz`, `.sat`, `.relu` and `.satfinite`.
  bool flushes = false, saturates = false, rectifies = false,
       staysFinite = false;
};

inline void writeActive(Warp &warp, Slot destination, const Lanes &values) {
  Lanes &lanes = warp[destination];
  warp.forEachLane([&](unsigned lane) { lanes[lane] = values[lane]; });
}

/// \p function of each lane of \p inputs. It is given the lanes that are not
/// active, too, so it must be harmless for any bits.
template <typename Function, typename... Inputs>
Lanes mapLanes(Function function, const Inputs &...inputs) {
  Lanes results;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    results[lane] = function(inputs[lane]...);
  return results;
}

/// Defines an instruction whose operands are a destination and the \p Count
/// arguments of \p function.
template <size_t Count, typename Function>
void defineLanewise(Decoder &decoder, Category category, Function function) {
  Slot destination = decoder.destination();
  std::array<Slot, Count> sources;
  for (Slot &source : sources)
    source = decoder.source();
  decoder.define(category, [=](Warp &warp) {
    auto compute = [&](auto... slots) {
      return mapLanes(function, warp[slots]...);
    };
    writeActive(warp, destination, std::apply(compute, sources));
  });
}

/// The same for each element of a \p type that may be packed.
template <size_t Count, typename Function>
void defineElementwise(Decoder &decoder, Category category, ScalarType type,
                       Function function) {
  if (type.count == 1)
    return defineLanewise<Count>(decoder, category, function);
  defineLanewise<Count>(decoder, category, [=](auto... pairs) {
    return (function(pairs...) & 0xffff) | function(pairs >> 16 ...) << 16;
  });
}

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_ARITHMETIC_H
