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

/// `Y[i] = 2 * X[i]` in f32, as version 1 stored it. Never write it anew: it
/// stands for the libraries that users have.
static std::string versionOne() {
  std::ifstream file(HEDDLE_EXAMPLES_DIR
                     "/../test/unit/Kernel/Inputs/plan-v1.hex");
  std::string bytes;
  for (std::string line; file >> line;)
    for (size_t at = 0; at < line.size(); at += 2)
      bytes += char(std::stoi(line.substr(at, 2), nullptr, 16));
  return bytes;
}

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
