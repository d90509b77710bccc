//===- SizeExpr.h - Integers known at launch ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_SIZEEXPR_H
#define HEDDLE_RUNTIME_SIZEEXPR_H

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heddle {

/// What a SizeExpr may refer to.
struct SizeEnvironment {
  /// In the order of Signature::sizes.
  std::span<const int64_t> sizes;
  /// In elements, by buffer (see Plan.h) and then by dimension.
  std::span<const std::vector<int64_t>> strides;
  /// The device's multiprocessors.
  int64_t processors = 1;
};

/// An integer expression that the host evaluates before a launch. Operators
/// mean what they do in the language: they wrap, `//` and `%` floor and give 0
/// for a zero divisor, and conditions are 0 or 1.
struct SizeExpr {
  enum class Kind : uint8_t {
    Constant,   ///< `value`.
    Size,       ///< Size number `value`.
    Stride,     ///< The stride of dimension `dimension` of buffer `value`.
    Processors, ///< The number of multiprocessors.
    Add,
    Sub,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Less,
    LessEqual,
    Select, ///< Operand 1 if operand 0 is non-zero, else operand 2.
  };

  Kind kind = Kind::Constant;
  int64_t value = 0;
  int64_t dimension = 0;
  std::vector<SizeExpr> operands;

  static SizeExpr constant(int64_t value) { return {Kind::Constant, value}; }
  static SizeExpr size(int64_t number) { return {Kind::Size, number}; }
  static SizeExpr apply(Kind kind, std::vector<SizeExpr> operands) {
    return {kind, 0, 0, std::move(operands)};
  }

  int64_t evaluate(const SizeEnvironment &environment) const;
  /// The value, if it needs nothing but the sizes that are known.
  std::optional<int64_t>
  tryEvaluate(std::span<const std::optional<int64_t>> sizes) const;
  /// The expression as a user would write it.
  std::string toString(std::span<const std::string> sizeNames) const;
  bool operator==(const SizeExpr &) const = default;
};

} // namespace heddle

#endif // HEDDLE_RUNTIME_SIZEEXPR_H
