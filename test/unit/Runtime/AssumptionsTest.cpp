//===- AssumptionsTest.cpp - Tests of variants' guards --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Testing.h"

namespace heddle::testing {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TensorAssumption assumeA(int64_t m, int64_t k, std::vector<int64_t> strides,
                         uintptr_t at = 4096) {
  Call call = matmulCall(m, k, 8);
  call.arguments[0].strides = std::move(strides);
  call.arguments[0].data = address(at);
  Assumptions assumptions = assumeCall(matmulSignature(), call, {});
  EXPECT_EQ(errorOf(admits(assumptions, matmulSignature(), call)), "ok");
  return assumptions.tensors[0];
}

TEST(AssumeCall, Sizes) {
  Assumptions assumptions =
      assumeCall(matmulSignature(), matmulCall(4096, 24, 0), {{"K", 24}});
  EXPECT_THAT(assumptions.sizes,
              ElementsAre(SizeAssumption{std::nullopt, 256, 4096, 4096, 4096},
                          SizeAssumption{24, 8, 24, 24, 24},
                          SizeAssumption{std::nullopt, 256, 0, 0, 0}));
  EXPECT_TRUE(assumptions.narrowIndices);
  EXPECT_FALSE(assumeCall(matmulSignature(), matmulCall(1 << 30, 1, 1), {})
                   .narrowIndices);
}

TEST(AssumeCall, NarrowOffsets) {
  Signature signature = matmulSignature();
  Assumptions guard = {{{}, {}, {}}, {{}, {}, {}}, false, true};
  auto isNarrow = [&](int64_t m, int64_t k, std::vector<int64_t> strides) {
    Call call = matmulCall(m, k, 0);
    call.arguments[0].strides = std::move(strides);
    bool narrow = assumeCall(signature, call, {}).narrowOffsets;
    EXPECT_EQ(errorOf(admits(guard, signature, call)),
              narrow ? "ok"
                     : "'A' has elements 2^30 or more apart, but the code was "
                       "compiled for less");
    return narrow;
  };
  constexpr int64_t limit = 1 << 30;
  EXPECT_TRUE(isNarrow(32768, 32768, {32768, 1}));
  EXPECT_TRUE(isNarrow(2, 8, {limit - 8, 1}));
  EXPECT_FALSE(isNarrow(2, 8, {limit - 7, 1}));
  EXPECT_FALSE(isNarrow(2, 8, {7 - limit, 1}));
  EXPECT_FALSE(isNarrow(2, 2, {INT64_MIN, INT64_MIN}));
  EXPECT_FALSE(isNarrow(5, 1, {int64_t(1) << 62, 1}));
  EXPECT_FALSE(isNarrow(INT64_MAX, 1, {INT64_MAX, 1}));
  EXPECT_TRUE(isNarrow(INT64_MAX, 8, {0, 1}));
  EXPECT_TRUE(isNarrow(1, 8, {INT64_MAX, 1}));
  EXPECT_TRUE(isNarrow(8, 0, {INT64_MAX, 1}));
}

TEST(AssumeCall, Alignment) {
  EXPECT_EQ(assumeA(8, 8, {8, 1}), (TensorAssumption{1, 16}));
  EXPECT_EQ(assumeA(8, 8, {1, 8}), (TensorAssumption{0, 16}));
  EXPECT_EQ(assumeA(8, 8, {1185, 1}), (TensorAssumption{1, 2}));
  EXPECT_EQ(assumeA(8, 8, {8, 1}, 4100), (TensorAssumption{1, 4}));
  EXPECT_EQ(assumeA(8, 8, {64, 2}), (TensorAssumption{std::nullopt, 4}));
}

TEST(AssumeCall, KeepsStridesThatTensorMapsRefuseBelowSixteen) {
  for (int64_t stride :
       {int64_t(0), int64_t(-8), int64_t(1) << 39, int64_t(1) << 62})
    EXPECT_EQ(assumeA(8, 8, {stride, 1}).alignment, 8) << stride;
}

TEST(AssumeCall, IgnoresUnusedStrides) {
  EXPECT_EQ(assumeA(1, 33, {33, 1}), (TensorAssumption{1, 16}));
  EXPECT_EQ(assumeA(17, 1, {1, 1}), (TensorAssumption{0, 16}));
  EXPECT_EQ(assumeA(17, 1, {8, -5}), (TensorAssumption{1, 16}));
  EXPECT_EQ(assumeA(1, 1, {3, 3}), (TensorAssumption{1, 16}));
  EXPECT_EQ(assumeA(5, 0, {0, 7}, 2), (TensorAssumption{1, 16}));
  EXPECT_THAT(
      stridesUnder({1, 16}, {nullptr, ElementType::BF16, {1, 1}, {3, 3}}),
      ElementsAre(8, 1));
}

TEST(AssumeRowMajor, FollowsExactSizes) {
  Result<Assumptions> assumptions =
      assumeRowMajor(matmulSignature(), {{"K", 4099}});
  ASSERT_TRUE(assumptions);
  EXPECT_THAT(assumptions->tensors,
              ElementsAre(TensorAssumption{1, 2}, TensorAssumption{1, 16},
                          TensorAssumption{1, 16}));
  EXPECT_EQ(assumptions->sizes[0], SizeAssumption());
  EXPECT_EQ(
      errorOf(admits(*assumptions, matmulSignature(), matmulCall(3, 4099, 8))),
      "ok");
  EXPECT_THAT(errorOf(assumeRowMajor(matmulSignature(), {{"Q", 1}})),
              HasSubstr("no size 'Q'"));
}

TEST(AssumeRowMajor, BoundsNothing) {
  Result<Assumptions> assumptions =
      assumeRowMajor(matmulSignature(), {{"M", 8}, {"K", 8}, {"N", 8}});
  ASSERT_TRUE(assumptions);
  EXPECT_THAT(assumptions->sizes, ::testing::Each(SizeAssumption{8, 8, 8}));
  Call call = matmulCall(8, 8, 8);
  call.arguments[0].strides[0] = 1 << 30;
  EXPECT_EQ(errorOf(admits(*assumptions, matmulSignature(), call)), "ok");
}

TEST(Admits, NamesTheBrokenAssumption) {
  Signature signature = matmulSignature();
  Assumptions guard = assumeCall(signature, matmulCall(8, 8, 8), {{"N", 8}});
  auto objection = [&](const Call &call) {
    return errorOf(admits(guard, signature, call));
  };
  EXPECT_EQ(objection(matmulCall(8, 8, 8)), "ok");
  EXPECT_EQ(objection(matmulCall(8, 16, 8)),
            "K is 16, but the code was compiled for at most 8");
  guard.sizes[0].atMost.reset();
  guard.sizes[1].atMost = 32;
  EXPECT_EQ(objection(matmulCall(16, 24, 8)), "ok");
  EXPECT_THAT(objection(matmulCall(8, 8, 16)),
              HasSubstr("N is 16, but the code was compiled for 8"));
  EXPECT_THAT(objection(matmulCall(9, 8, 8)), HasSubstr("a multiple of 8"));
  EXPECT_THAT(objection(matmulCall(1 << 30, 8, 8)),
              HasSubstr("dimension is 2^30"));
  Call call = matmulCall(8, 8, 8);
  call.arguments[1].strides = {1, 8};
  EXPECT_THAT(objection(call), HasSubstr("dimension 1 of 'B' has stride 8"));
  call.arguments[1].strides = {9, 1};
  EXPECT_THAT(objection(call), HasSubstr("'B' are aligned to 2 bytes"));
}

} // namespace
} // namespace heddle::testing
