//===- NumericsTest.cpp - Expansions against APFloat and APInt ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace mlir;
using namespace heddle;
using namespace heddle::test;

namespace {

using Elements = Interpreter::Elements;

class Numerics : public testing::Test {
protected:
  Numerics() { context.loadDialect<ein::EinDialect>(); }

  /// Expands \p body, which computes `%y` from `%x`, and maps it over \p xs.
  Elements map(const std::string &body, const Elements &xs, Type to) {
    Type from = cast<TypedAttr>(xs[0]).getType();
    std::string text = llvm::formatv(R"(
      !from = !ein.tensor<{0}, rank = 1, align = 8>
      !to = !ein.tensor<{1}, rank = 1, align = 8>
      ein.kernel "map" for "sm_80" {{
        %N = ein.size "N"
        %X = ein.tensor "X"[%N] : !from
        %Y = ein.tensor "Y"[%N] : !to
        ein.stage "Y" ["i"] to (%N) {{
        ^bb0(%i: i64):
          %x = ein.load %X[%i] : !from
          {2}
          ein.store %y, %Y[%i] : !to
        }
      })",
                                     from, to, body);
    auto module = parseSourceString<ModuleOp>(text, &context);
    PassManager passes(&context);
    passes.addPass(ein::createExpandScalarsPass());
    EXPECT_TRUE(succeeded(passes.run(*module)));
    module->walk([](Operation *op) {
      EXPECT_FALSE((isa<ein::SaturateOp, ein::FloorDivOp, ein::ModOp>(op)));
      auto isF8 = llvm::IsaPred<Float8E4M3FNType, Float8E5M2Type>;
      if (llvm::any_of(op->getOperandTypes(), isF8) ||
          llvm::any_of(op->getResultTypes(), isF8))
        EXPECT_TRUE((isa<arith::BitcastOp, ein::LoadOp, ein::StoreOp>(op)));
    });

    Interpreter interpreter;
    interpreter.sizes["N"] = xs.size();
    interpreter.parameters["X"] = xs;
    interpreter.run(*module->getOps<ein::KernelOp>().begin());
    return interpreter.parameters["Y"];
  }

  void checkCast(StringRef op, const Elements &xs, Type to,
                 function_ref<Attribute(APFloat)> expect) {
    std::string body = llvm::formatv("%y = {0} %x : {1} to {2}", op,
                                     cast<TypedAttr>(xs[0]).getType(), to);
    Elements ys = map(body, xs, to);
    for (auto [x, y] : llvm::zip_equal(xs, ys)) {
      Attribute expected = expect(cast<FloatAttr>(x).getValue());
      ASSERT_TRUE(y == expected || (isNaN(y) && isNaN(expected)))
          << llvm::formatv("{0}: {1} gives {2}, not {3}", body, x, y, expected)
                 .str();
    }
  }

  static bool isNaN(Attribute value) {
    auto real = dyn_cast<FloatAttr>(value);
    return real && real.getValue().isNaN();
  }

  static APFloat round(APFloat value, FloatType type) {
    bool inexact = false;
    value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &inexact);
    return value;
  }

  static Elements everyValue(Type type) {
    Elements values;
    for (uint64_t bits = 0; bits >> type.getIntOrFloatBitWidth() == 0; ++bits)
      values.push_back(fromBits(type, bits));
    return values;
  }

  /// Each of \p points and its two neighbours in \p type, with both signs.
  static Elements around(std::vector<double> points, FloatType type) {
    points.insert(points.end(), {0, 1e-40, 1e30, INFINITY, NAN});
    Elements values;
    for (double point : points)
      for (int step : {-1, 0, 1}) {
        APFloat value = round(APFloat(point), type);
        if (step)
          value.next(step < 0);
        values.push_back(FloatAttr::get(type, value));
        values.push_back(FloatAttr::get(type, -value));
      }
    return values;
  }

  /// Every number with up to 4 fraction bits in or near the range of the `f8`
  /// types: all their values, and all the ties between them.
  static std::vector<double> f8Boundaries() {
    std::vector<double> points;
    for (int exponent = -24; exponent <= 13; ++exponent)
      for (int significand = 16; significand < 32; ++significand)
        points.push_back(std::ldexp(significand, exponent));
    return points;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder b{&context};
  FloatType f8s[2] = {b.getType<Float8E4M3FNType>(),
                      b.getType<Float8E5M2Type>()};
  FloatType wides[2] = {b.getF32Type(), b.getF64Type()};
};

TEST_F(Numerics, WidensEveryF8) {
  for (FloatType from : f8s)
    for (FloatType to : {b.getF16Type(), b.getBF16Type(), wides[0], wides[1]})
      checkCast("arith.extf", everyValue(from), to,
                [&](APFloat x) { return FloatAttr::get(to, round(x, to)); });
}

TEST_F(Numerics, RoundsEveryF16ToF8) {
  for (FloatType to : f8s)
    checkCast("arith.truncf", everyValue(b.getF16Type()), to,
              [&](APFloat x) { return FloatAttr::get(to, round(x, to)); });
}

TEST_F(Numerics, RoundsAndSaturatesAtEveryF8Boundary) {
  for (FloatType from : wides)
    for (FloatType to : f8s) {
      Elements xs = around(f8Boundaries(), from);
      checkCast("arith.truncf", xs, to,
                [&](APFloat x) { return FloatAttr::get(to, round(x, to)); });
      checkCast("ein.saturate", xs, to, [&](APFloat x) {
        APFloat y = round(x, to);
        if (!x.isNaN() && !y.isFinite())
          y = APFloat::getLargest(to.getFloatSemantics(), x.isNegative());
        return FloatAttr::get(to, y);
      });
    }
}

TEST_F(Numerics, SaturatesToIntegers) {
  std::vector<double> points{0x1p31 - 1, 0x1p31, 0x1p31 + 1,
                             0x1p32,     0x1p63, 0x1p64};
  for (int halves = 0; halves < 520; ++halves)
    points.push_back(halves / 2.0);
  for (FloatType from : wides)
    for (unsigned width : {8, 32, 64})
      for (bool isUnsigned : {false, true}) {
        Type to = b.getIntegerType(width);
        checkCast(isUnsigned ? "ein.saturate unsigned" : "ein.saturate",
                  around(points, from), to, [&](APFloat x) {
                    llvm::APSInt y(width, isUnsigned);
                    bool exact = false;
                    x.convertToInteger(y, APFloat::rmTowardZero, &exact);
                    return fromBits(to, y.getZExtValue());
                  });
      }
}

TEST_F(Numerics, Tf32KeepsTenBitsAndNaN) {
  Type f32 = b.getF32Type();
  Elements ys =
      map("%y = ein.round_tf32 %x",
          {fromBits(f32, 0xbf803fff), fromBits(f32, 0x7f800001)}, f32);
  EXPECT_EQ(toBits(ys[0]), 0xbf802000);
  EXPECT_TRUE(isNaN(ys[1]));
}

TEST_F(Numerics, DividesEveryPairOfBytes) {
  Type i8 = b.getI8Type();
  Elements xs = everyValue(i8);
  for (int divisor = -128; divisor < 128; ++divisor) {
    auto divide = [&](StringRef op) {
      return map(llvm::formatv("%d = arith.constant {0} : i8\n"
                               "%y = {1} %x, %d : i8",
                               divisor, op),
                 xs, i8);
    };
    Elements quotients = divide("ein.floordiv"), remainders = divide("ein.mod");
    for (int x = -128; x < 128; ++x) {
      int quotient = divisor ? int(std::floor(double(x) / divisor)) : 0;
      int remainder = divisor ? x - quotient * divisor : 0;
      ASSERT_EQ(toBits(quotients[uint8_t(x)]), uint8_t(quotient))
          << x << " // " << divisor;
      ASSERT_EQ(toBits(remainders[uint8_t(x)]), uint8_t(remainder))
          << x << " % " << divisor;
    }
  }
}

} // namespace
