//===- PlanFormatTest.cpp - Stored plans ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/PlanFormat.h"
#include "heddle/heddle.hpp"

#include <gmock/gmock.h>

#include <fstream>

using namespace heddle;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Never write a fixture anew: it stands for the libraries that users have.
static std::string readFixture(const std::string &name) {
  std::ifstream file(HEDDLE_EXAMPLES_DIR "/../test/unit/Kernel/Inputs/" + name);
  std::string bytes;
  for (std::string line; file >> line;)
    for (size_t at = 0; at < line.size(); at += 2)
      bytes += char(std::stoi(line.substr(at, 2), nullptr, 16));
  return bytes;
}

/// `Y[i] = 2 * X[i]` in f32, as version 1 stored it.
static std::string versionOne() { return readFixture("plan-v1.hex"); }

/// Its first variant alone, for N up to 1000 and narrow offsets.
static std::string versionTwo() { return readFixture("plan-v2.hex"); }

TEST(PlanFormat, VersionOneOpensAndRuns) {
  setenv("HEDDLE_DEVICE", "emu", 1);
  std::string bytes = versionOne();
  api::Result<api::Kernel> kernel =
      api::Kernel::fromPlan(bytes.data(), bytes.size());
  ASSERT_TRUE(kernel) << kernel.message();
  std::vector<float> x = {1, 2, 3}, y(3);
  api::Status status =
      kernel->launch({api::Tensor(x.data(), HEDDLE_HOST, HEDDLE_F32, {3}),
                      api::Tensor(y.data(), HEDDLE_HOST, HEDDLE_F32, {3})});
  ASSERT_TRUE(status) << status.message();
  EXPECT_THAT(y, ElementsAre(2, 4, 6));
}

TEST(PlanFormat, VersionOneBoundsNothing) {
  Result<Plan> plan = deserialize(versionOne());
  ASSERT_TRUE(plan);
  ASSERT_FALSE(plan->variants.empty());
  for (const Variant &variant : plan->variants) {
    EXPECT_EQ(variant.guard.sizes[0].atMost, std::nullopt);
    EXPECT_FALSE(variant.guard.narrowOffsets);
  }
}

TEST(PlanFormat, VersionTwoHoldsBounds) {
  Result<Plan> plan = deserialize(versionTwo());
  ASSERT_TRUE(plan) << plan.error().message;
  EXPECT_EQ(plan->variants[0].guard.sizes[0].atMost, 1000);
  EXPECT_EQ(plan->variants[0].guard.sizes[0].atLeast, 2);
  EXPECT_TRUE(plan->variants[0].guard.narrowOffsets);
  EXPECT_EQ(serialize(*plan), versionTwo());
}

TEST(PlanFormat, VersionTwoRunsWithinItsBound) {
  setenv("HEDDLE_DEVICE", "emu", 1);
  std::string bytes = versionTwo();
  api::Result<api::Kernel> kernel =
      api::Kernel::fromPlan(bytes.data(), bytes.size());
  ASSERT_TRUE(kernel) << kernel.message();
  std::vector<float> x(1001, 3), y(1001);
  auto launch = [&](int64_t n) -> std::string {
    return kernel
        ->launch({api::Tensor(x.data(), HEDDLE_HOST, HEDDLE_F32, {n}),
                  api::Tensor(y.data(), HEDDLE_HOST, HEDDLE_F32, {n})})
        .message();
  };
  EXPECT_EQ(launch(1000), "");
  EXPECT_EQ(y[999], 6);
  EXPECT_THAT(launch(1001), HasSubstr("compiled for at most 1000"));
  EXPECT_THAT(launch(1), HasSubstr("compiled for at least 2"));
}

TEST(PlanFormat, RefusesABoundThatNoSizeMeets) {
  Result<Plan> plan = deserialize(versionTwo());
  ASSERT_TRUE(plan);
  SizeAssumption &size = plan->variants[0].guard.sizes[0];
  size.exact = 1000;
  EXPECT_TRUE(deserialize(serialize(*plan)));
  size.exact = 1001;
  EXPECT_FALSE(deserialize(serialize(*plan)));
  size = {.atMost = -1};
  EXPECT_FALSE(deserialize(serialize(*plan)));
}

TEST(PlanFormat, WritesWhatItRead) {
  Result<Plan> plan = deserialize(versionOne());
  ASSERT_TRUE(plan);
  Result<Plan> again = deserialize(serialize(*plan));
  ASSERT_TRUE(again);
  EXPECT_EQ(again->signature.name, "twice");
  EXPECT_EQ(again->variants.back().guard, plan->variants.back().guard);
  EXPECT_EQ(serialize(*again), serialize(*plan));
}

TEST(PlanFormat, RefusesEveryTruncationAndDamagedByte) {
  std::string bytes = versionOne();
  ASSERT_FALSE(bytes.empty());
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_FALSE(deserialize(bytes.substr(0, at))) << at;
    bytes[at] ^= 0x10;
    EXPECT_FALSE(deserialize(bytes)) << at;
    bytes[at] ^= 0x10;
  }
}

TEST(PlanFormat, NamesALaterVersion) {
  std::string bytes = versionOne();
  bytes[8] = 99;
  Result<Plan> plan = deserialize(bytes);
  ASSERT_FALSE(plan);
  EXPECT_THAT(plan.error().message, HasSubstr("99"));
}
