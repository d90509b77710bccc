//===- DriverTest.cpp - Tests of checked and timed runs -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Runtime/Testing.h"
#include "heddle/Driver/Output.h"
#include "heddle/Driver/Verdict.h"
#include "heddle/Driver/Work.h"

#include "llvm/Support/FileSystem.h"

#include <cmath>

namespace heddle::testing {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

KernelFile loadKernel(llvm::StringRef source) {
  llvm::SmallString<128> path;
  EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("heddle", "hed", path));
  EXPECT_TRUE(writeFile(path.str().str(), source));
  Result<KernelFile> file = KernelFile::load(path.str().str(), "");
  EXPECT_FALSE(llvm::sys::fs::remove(path));
  EXPECT_EQ(errorOf(file), "ok");
  return std::move(*file);
}

TEST(Placement, GivesStridesAndAnExactBuffer) {
  auto place = [](const char *text) {
    Placement placement;
    EXPECT_TRUE(placement.parse(text));
    return PlacedTensor::allocate(ElementType::F32, {2, 3, 4}, placement, 0);
  };
  EXPECT_THAT(place("row-major")->view().strides, ElementsAre(12, 4, 1));
  EXPECT_FALSE(place("column-major")->hasGaps());
  EXPECT_THAT(place("column-major,pitch:5")->view().strides,
              ElementsAre(1, 5, 15));
  EXPECT_THAT(place("step:2")->view().strides, ElementsAre(24, 8, 2));
  EXPECT_EQ(place("pitch:10,offset:1")->bufferBytes(), 4 * (1 + 5 * 10 + 4));
  EXPECT_THAT(errorOf(place("pitch:3")), HasSubstr("would overlap"));
  EXPECT_THAT(errorOf(place("pitch:9223372036854775807")),
              HasSubstr("too large"));
  EXPECT_THAT(errorOf(place("offset:9223372036854775807")),
              HasSubstr("too large"));
}

/// Runs a division of eight elements into every other element of a buffer, on
/// a device that gets it right and then makes `mistake`.
std::string verdictOn(const std::function<void(float *)> &mistake) {
  KernelFile file =
      loadKernel("kernel f(X: f32[8]) -> (Y: f32[8]) { Y[i] = X[i] / 3 }");
  Arguments arguments = std::move(*makeArguments(
      file, {.placements = {{"Y", {.step = 2}}}, .random = true}));
  Launch launch = {.entry = "f",
                   .blocks = constant(1),
                   .arguments = {{LaunchArgument::Kind::Address, 0},
                                 {LaunchArgument::Kind::Address, 1}}};
  Plan plan = {file.signature(),
               {{assumeCall(file.signature(), arguments.call(), {}),
                 "sm_80",
                 "",
                 {},
                 {launch}}}};
  FakeDevice device;
  device.onLaunch = [&](const FakeDevice::Launched &launched) {
    auto *x = valueAs<float *>(launched.arguments[0]);
    auto *y = valueAs<float *>(launched.arguments[1]);
    EXPECT_EQ(device.allocations.at(y), 15 * 4);
    EXPECT_TRUE(std::isnan(y[0])) << "each run starts from the poison";
    for (size_t i = 0; i < 8; ++i)
      y[2 * i] = x[i] / 3;
    mistake(y);
  };
  std::unique_ptr<DeviceRunner> runner =
      std::move(*DeviceRunner::create(device, plan, arguments));
  Outputs outputs = std::move(*runner->run());
  Verdict verdict = *judge(file.kernel(), arguments, outputs, {});
  EXPECT_TRUE(judgeRepeats(file.kernel(), *runner, outputs, 4, verdict));
  EXPECT_EQ(verdict.passed(), verdict.toString().starts_with("check passed"));
  return verdict.toString();
}

TEST(Verdict, PassesARightKernel) {
  EXPECT_THAT(
      verdictOn([](float *) {}),
      ::testing::AllOf(StartsWith("check passed"), HasSubstr("4 runs agree")));
}

TEST(Verdict, CatchesAWrongValue) {
  EXPECT_THAT(verdictOn([](float *y) { y[6] = 9; }), HasSubstr("Y[3] is 9"));
}

TEST(Verdict, CatchesAWriteToAGap) {
  EXPECT_THAT(verdictOn([](float *y) { y[5] = 0; }),
              HasSubstr("element 5 of the buffer of 'Y' was written"));
}

TEST(Verdict, CatchesOneBitInOneRun) {
  int run = 0;
  auto wobble = [&](float *y) {
    if (++run == 3)
      y[2] = std::nextafter(y[2], 2.0F);
  };
  EXPECT_THAT(verdictOn(wobble),
              HasSubstr("run 3 differs from run 1 at element 2"));
}

TEST(Timing, TakesTurnsAndLeavesOutTheFlushAndTheWarmUp) {
  FakeDevice device;
  std::string order;
  auto contender = [&](char name, double seconds) -> Contender {
    return [&, name, seconds, fills = 0]() mutable {
      EXPECT_GT(device.fills, std::exchange(fills, device.fills));
      device.seconds += order.size() < 2 ? 64 : seconds;
      order += name;
      return Status();
    };
  };
  std::vector<Timing> slow = *timeInTurns(
      device, nullptr, {contender('a', 0.5), contender('b', 0.25)}, 0);
  EXPECT_EQ(order, "ababababab");
  EXPECT_EQ(slow[0].median, 0.5);
  EXPECT_EQ(slow[1].slowest, 0.25);
  EXPECT_EQ(
      timeInTurns(device, nullptr, contender('c', 1e-5), 0)->front().rounds,
      100U);
  EXPECT_EQ(
      timeInTurns(device, nullptr, contender('c', 1e-5), 7)->front().rounds,
      7U);
}

TEST(Work, CountsReductions) {
  auto count = [](const std::string &body) {
    KernelFile file = loadKernel("kernel f(A: bf16[M, K], B: bf16[K, N]) -> "
                                 "(C: bf16[M, N]) { C[i, j] = " +
                                 body + " }");
    std::vector<int64_t> sizes =
        *bindSizes(file.signature(), {{"M", 3}, {"K", 5}, {"N", 7}}, {});
    EXPECT_EQ(countBytes(file.signature(), sizes), 2 * (15 + 35 + 21));
    return countOperations(file.kernel(), sizes);
  };
  EXPECT_EQ(count("sum[k](A[i, k] * B[k, j])"), 2 * 3 * 5 * 7);
  EXPECT_EQ(count("gelu(sum[k](A[i, k] * B[k, j]))"), 2 * 3 * 5 * 7);
  EXPECT_EQ(count("max[k](A[i, k])"), 3 * 5);
  EXPECT_EQ(count("sum[k in 0..i](A[i, k])"), std::nullopt);
  EXPECT_EQ(count("1"), std::nullopt);
}

} // namespace
} // namespace heddle::testing
