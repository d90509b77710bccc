//===- HostTensorTest.cpp - Allocating, filling and printing --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Text.h"

#include <gmock/gmock.h>

#include <numeric>

using namespace heddle;
using namespace testing;
using enum ElementType;

namespace {

std::vector<double> randomValues(ElementType type, uint64_t seed) {
  HostTensor tensor = std::move(*HostTensor::allocate(type, {300, 701}));
  fillRandom(tensor.view(), seed);
  std::vector<double> values(tensor.numElements());
  loadElements(type, tensor.data(), 1, tensor.numElements(), values.data());
  return values;
}

std::string parse(llvm::StringRef text, ElementType type) {
  Result<HostTensor> scalar = parseScalar(text, type);
  return scalar ? formatElement(type, scalar->data()) : scalar.error().message;
}

std::string print(const TensorView &tensor) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printBrief(os, "T", tensor);
  return text;
}

TEST(HostTensor, RefusesWhatCannotBeAllocated) {
  EXPECT_THAT(HostTensor::allocate(F32, {1 << 30, 1 << 30}).error().message,
              HasSubstr("larger than the host's memory"));
  EXPECT_FALSE(HostTensor::allocate(F32, {INT64_MAX, INT64_MAX}));
  EXPECT_FALSE(HostTensor::allocate(F32, {-1}));
  EXPECT_EQ(HostTensor::allocate(F32, {INT64_MAX, 4, 0})->numBytes(), 0);
}

TEST(HostTensor, CopiesAnyStrides) {
  int32_t values[] = {0, 1, 2, 3, 4, 5};
  Result<HostTensor> copy =
      HostTensor::copyOf({values + 2, I32, {3, 2}, {-1, 3}});
  EXPECT_THAT(std::span(static_cast<int32_t *>(copy->data()), 6),
              ElementsAre(2, 5, 1, 4, 0, 3));
}

TEST(Fill, RandomValuesFollowTheSeed) {
  EXPECT_EQ(randomValues(BF16, 1), randomValues(BF16, 1));
  EXPECT_NE(randomValues(BF16, 1), randomValues(BF16, 2));
}

TEST(Fill, RandomValuesCoverTheirRange) {
  for (auto [type, low, high] :
       {std::tuple(BF16, -1, 1), std::tuple(F8E4M3, -1, 1),
        std::tuple(I32, 0, 7), std::tuple(I8, -8, 7),
        std::tuple(ElementType::Bool, 0, 1)}) {
    std::vector<double> values = randomValues(type, 7);
    EXPECT_EQ(std::ranges::min(values), low);
    EXPECT_EQ(std::ranges::max(values), high);
    EXPECT_NEAR(std::reduce(values.begin(), values.end()) / values.size(),
                (low + high) / 2.0, 0.05);
  }
}

TEST(Fill, PoisonsOnlyTheView) {
  float values[4] = {};
  poison({values, F32, {2}, {2}});
  EXPECT_THAT(values, ElementsAre(IsNan(), 0, IsNan(), 0));
  EXPECT_TRUE(isPoison(F32, &values[2]));
  values[2] = NAN;
  EXPECT_FALSE(isPoison(F32, &values[2]));
}

TEST(Text, ParsesScalars) {
  EXPECT_EQ(parse("0.1", F32), "0.1");
  EXPECT_EQ(parse("257", BF16), "256");
  EXPECT_EQ(parse("-inf", F8E5M2), "-inf");
  EXPECT_EQ(parse("nan", F16), "nan");
  EXPECT_EQ(parse("+9223372036854775807", I64), "9223372036854775807");
  EXPECT_EQ(parse("true", ElementType::Bool), "true");
}

TEST(Text, RefusesBadScalars) {
  EXPECT_EQ(parse("1.5", I32), "'1.5' is not a value of type i32");
  EXPECT_EQ(parse("", F32), "'' is not a value of type f32");
  EXPECT_EQ(parse("1x", F32), "'1x' is not a value of type f32");
  EXPECT_EQ(parse("256", U8), "'256' is outside the range of u8");
  EXPECT_EQ(parse("1e5", F16), "'1e5' is outside the range of f16");
  EXPECT_EQ(parse("500", F8E4M3), "'500' is outside the range of f8e4m3");
}

TEST(Text, PrintsInBrief) {
  std::vector<int32_t> values(1000);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(print({&values[5], I32, {}, {}}), "T: i32 = 5\n");
  EXPECT_EQ(print({nullptr, I32, {4, 0}, {1, 1}}), "T: i32[4, 0] = []\n");
  EXPECT_EQ(print({values.data(), I32, {2, 2}, {1, 2}}),
            "T: i32[2, 2] =\n[[0, 2],\n [1, 3]]\n");
  EXPECT_EQ(print({values.data(), I32, {1000}, {1}}),
            "T: i32[1000] = [0, 1, 2, ..., 997, 998, 999]\n");
}

} // namespace
