//===- CallTest.cpp - Tests of binding and validation ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Testing.h"

#include <random>
#include <set>

namespace heddle::testing {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Kind = SizeExpr::Kind;
using Shape = std::vector<int64_t>;

Result<Shape> bind(const Signature &signature, const NamedSizes &given,
                   const std::vector<std::optional<Shape>> &shapes) {
  return bindSizes(signature, given, shapes);
}

TEST(BindSizes, TakesShapesAndNames) {
  EXPECT_THAT(*bind(matmulSignature(), {{"N", 5}}, {Shape{2, 0}, {}, {}}),
              ElementsAre(2, 0, 5));
}

TEST(BindSizes, NamesWhatIsWrong) {
  Signature signature = matmulSignature();
  EXPECT_EQ(
      errorOf(bind(signature, {}, {Shape{2, 3}, Shape{4, 5}})),
      "dimension 0 of 'B' is 4, but must be K = 3 (from dimension 1 of 'A')");
  EXPECT_THAT(errorOf(bind(signature, {{"M", 7}}, {Shape{2, 3}, Shape{3, 5}})),
              HasSubstr("M = 7 (as given)"));
  EXPECT_THAT(errorOf(bind(signature, {}, {Shape{2}})),
              HasSubstr("'A' has rank 1"));
  EXPECT_THAT(errorOf(bind(signature, {}, {Shape{2, 3}})), HasSubstr("-D N="));
  EXPECT_THAT(errorOf(bind(signature, {{"Q", 1}}, {})),
              HasSubstr("no size 'Q'; its sizes are M, K, N"));
  EXPECT_THAT(errorOf(bind(signature, {{"M", -1}}, {})), HasSubstr("negative"));
  EXPECT_THAT(errorOf(bind(signature,
                           {{"M", 1LL << 32}, {"K", 1LL << 32}, {"N", 1}}, {})),
              HasSubstr("'A' is too large"));
}

TEST(BindSizes, SolvesALiteralOffset) {
  Signature signature = {
      "f",
      {"M"},
      {{"start",
        Parameter::Role::Input,
        ElementType::I32,
        {SizeExpr::apply(Kind::Add, {constant(1), size(0)})}}}};
  EXPECT_THAT(*bind(signature, {}, {Shape{5}}), ElementsAre(4));
  EXPECT_THAT(errorOf(bind(signature, {}, {Shape{0}})),
              HasSubstr("makes M negative"));
  signature.parameters[0].shape = {
      SizeExpr::apply(Kind::Sub, {size(0), constant(3)})};
  EXPECT_THAT(*bind(signature, {}, {Shape{5}}), ElementsAre(8));
  EXPECT_THAT(errorOf(bind(signature, {{"M", 1}}, {})),
              HasSubstr("negative: M - 3 = -2"));
}

TEST(ValidateCall, ChecksRequirements) {
  Signature signature = matmulSignature();
  signature.requirements = {{SizeExpr::apply(Kind::Less, {size(0), size(1)}),
                             "M = {} is not below K = {}",
                             {size(0), size(1)}}};
  EXPECT_EQ(errorOf(validateCall(signature, matmulCall(2, 3, 4))), "ok");
  EXPECT_EQ(errorOf(validateCall(signature, matmulCall(5, 3, 4))),
            "M = 5 is not below K = 3");
}

TEST(ValidateCall, RefusesBadViews) {
  auto errorAfter = [](void (*change)(TensorView &)) {
    Call call = matmulCall(2, 3, 4);
    change(call.arguments[2]);
    return errorOf(validateCall(matmulSignature(), call));
  };
  EXPECT_THAT(errorAfter([](TensorView &c) { c.type = ElementType::F32; }),
              HasSubstr("has type f32"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.shape = {4, 2}; }),
              HasSubstr("must be M = 2"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.strides = {1}; }),
              HasSubstr("1 strides"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.data = nullptr; }),
              HasSubstr("null"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.data = address(4097); }),
              HasSubstr("element size"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.strides = {0, 1}; }),
              HasSubstr("elements apart"));
  EXPECT_THAT(errorAfter([](TensorView &c) { c.strides = {INT64_MIN, 1}; }),
              HasSubstr("address space"));
}

TEST(ValidateCall, AllowsOnlyTheDeclaredAlias) {
  Signature signature = matmulSignature();
  Call call = matmulCall(4, 4, 4);
  call.arguments[2].data = call.arguments[0].data;
  EXPECT_THAT(errorOf(validateCall(signature, call)),
              HasSubstr("'C' overlaps 'A'"));
  signature.parameters[2].mayAlias = {0};
  EXPECT_EQ(errorOf(validateCall(signature, call)), "ok");
  call.arguments[2].strides = {1, 4};
  EXPECT_THAT(errorOf(validateCall(signature, call)),
              HasSubstr("very same view"));
}

TEST(ValidateCall, TellsColumnsOfOneMatrixApart) {
  constexpr int64_t n = 1 << 16;
  Call call = matmulCall(n, n, n);
  call.arguments[0].strides = call.arguments[2].strides = {2 * n, 1};
  call.arguments[2].data = address((1ULL << 40) + 2 * n);
  EXPECT_EQ(errorOf(validateCall(matmulSignature(), call)), "ok");
  call.arguments[2].data = address((1ULL << 40) + 2 * n - 2);
  EXPECT_THAT(errorOf(validateCall(matmulSignature(), call)),
              HasSubstr("overlaps"));
}

TEST(ValidateCall, FindsExactlyTheOverlapsThatThereAre) {
  std::mt19937 generator(1);
  auto pick = [&](int low, int high) {
    return std::uniform_int_distribution<int64_t>(low, high)(generator);
  };
  for (int trial = 0; trial < 2000; ++trial) {
    Call call = matmulCall(3, 3, 3);
    TensorView &a = call.arguments[0], &c = call.arguments[2];
    a = {address(4096 + 2 * pick(0, 20)),
         a.type,
         a.shape,
         {pick(-9, 9), pick(-9, 9)}};
    c = {address(4096), c.type, c.shape, {pick(5, 12), pick(0, 1) ? 2 : -1}};
    std::set<intptr_t> read;
    bool overlaps = false;
    auto element = [](const TensorView &view, int i) {
      return reinterpret_cast<intptr_t>(view.data) +
             2 * (i / 3 * view.strides[0] + i % 3 * view.strides[1]);
    };
    for (int i = 0; i < 9; ++i)
      read.insert(element(a, i));
    for (int i = 0; i < 9; ++i)
      overlaps |= read.contains(element(c, i));
    ASSERT_EQ(!validateCall(matmulSignature(), call), overlaps)
        << "trial " << trial;
  }
}

} // namespace
} // namespace heddle::testing
