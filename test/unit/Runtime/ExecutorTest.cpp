//===- ExecutorTest.cpp - Tests of running plans --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Executor.h"

#include "Testing.h"

namespace heddle::testing {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Argument = LaunchArgument::Kind;

SizeExpr stride(int64_t buffer, int64_t dimension) {
  return {SizeExpr::Kind::Stride, buffer, dimension};
}

struct ExecutorTest : ::testing::Test {
  /// One launch of M blocks, for aligned row-major tensors.
  ExecutorTest() {
    plan.variants = {
        {alignedRows(), "sm_90a", "", {}, {{"fast", size(0), 128}}}};
  }

  Assumptions alignedRows() const {
    Assumptions guard = *assumeRowMajor(plan.signature, {});
    for (SizeAssumption &size : guard.sizes)
      size.multipleOf = 1;
    return guard;
  }

  Variant &variant() { return plan.variants.front(); }
  Launch &launch() { return variant().launches.front(); }
  std::string run(const Call &call) {
    return errorOf(Executor(device, plan).run(call, nullptr));
  }

  FakeDevice device;
  Plan plan = {matmulSignature()};
};

TEST_F(ExecutorTest, PassesEachKindOfArgument) {
  plan.signature.parameters.push_back(
      {"alpha", Parameter::Role::Scalar, ElementType::F32});
  variant().guard.tensors.emplace_back();
  launch().arguments = {{Argument::Address, 1},
                        {Argument::Scalar, 3},
                        {Argument::Int32, 0, {SizeExpr::Kind::Processors}},
                        {Argument::Int64, 0, stride(1, 0)}};
  float alpha = 0.5;
  Call call = matmulCall(3, 8, 24);
  call.arguments.push_back({&alpha, ElementType::F32});
  ASSERT_EQ(run(call), "ok");
  ASSERT_EQ(device.launches.size(), 1U);
  const auto &[entry, blocks, arguments] = device.launches[0];
  EXPECT_EQ(blocks, 3);
  EXPECT_EQ(valueAs<void *>(arguments[0]), call.arguments[1].data);
  EXPECT_EQ(valueAs<float>(arguments[1]), 0.5);
  EXPECT_EQ(valueAs<int32_t>(arguments[2]), 132);
  EXPECT_EQ(valueAs<int64_t>(arguments[3]), 24);
}

TEST_F(ExecutorTest, RunsTheFirstVariantThatAdmitsAndLoadsItOnce) {
  EXPECT_THAT(run(matmulCall(2, 3, 8)),
              HasSubstr("serves this call: the address and strides of 'A'"));
  plan.variants.push_back(variant());
  plan.variants[1].guard.tensors.assign(3, {});
  plan.variants[1].launches[0].entry = "general";
  Executor executor(device, plan);
  std::vector<std::string> entries;
  device.onLaunch = [&](const auto &launched) {
    entries.push_back(launched.entry);
  };
  for (int64_t k : {8, 3, 16, 5})
    ASSERT_TRUE(executor.run(matmulCall(2, k, 8), nullptr));
  EXPECT_THAT(entries, ElementsAre("fast", "general", "fast", "general"));
  EXPECT_EQ(device.loads, 2);
}

TEST_F(ExecutorTest, LaunchesNothingForAnInvalidOrEmptyCall) {
  Call call = matmulCall(8, 8, 8);
  call.arguments[2].data = call.arguments[0].data;
  EXPECT_THAT(run(call), HasSubstr("overlaps"));
  EXPECT_EQ(run(matmulCall(0, 8, 8)), "ok");
  EXPECT_THAT(device.launches, IsEmpty());
}

TEST_F(ExecutorTest, PadsAndReleasesWorkspaces) {
  variant().workspaces = {
      {"packed", ElementType::BF16, {constant(2), size(0), constant(9)}}};
  launch().arguments = {{Argument::Address, 3},
                        {Argument::Int64, 0, stride(3, 0)},
                        {Argument::Int64, 0, stride(3, 1)}};
  device.onLaunch = [&](const auto &launched) {
    EXPECT_EQ(device.allocations.at(valueAs<void *>(launched.arguments[0])),
              2 * 3 * 16 * 2);
    EXPECT_EQ(valueAs<int64_t>(launched.arguments[1]), 3 * 16);
    EXPECT_EQ(valueAs<int64_t>(launched.arguments[2]), 16);
  };
  EXPECT_EQ(run(matmulCall(3, 8, 8)), "ok");
  EXPECT_EQ(device.launches.size(), 1U);
  EXPECT_THAT(device.allocations, IsEmpty());
  EXPECT_EQ(run(matmulCall(1 << 20, 8, 8)),
            "workspace 'packed': out of memory");
  variant().workspaces[0].shape[0] = constant(INT64_MAX);
  EXPECT_THAT(run(matmulCall(3, 8, 8)), HasSubstr("too large"));
}

TEST_F(ExecutorTest, DescribesBuffersToTensorMaps) {
  launch().tensorMaps = {{0, {1, 0}, {64, 128}, 128}};
  launch().arguments = {{Argument::TensorMap, 0},
                        {Argument::Int64, 0, stride(0, 0)}};
  for (const Call &call :
       {matmulCall(5, 24, 8), matmulCall(1, 33, 8), matmulCall(5, 0, 8)})
    ASSERT_EQ(run(call), "ok");
  const auto &maps = device.tensorMaps;
  EXPECT_EQ(maps[0].address, address(1ULL << 40));
  EXPECT_THAT(maps[0].extents, ElementsAre(24, 5));
  EXPECT_THAT(maps[0].byteStrides, ElementsAre(48));
  // A single row's stride of 33 elements is unused, and is replaced.
  EXPECT_THAT(maps[1].byteStrides, ElementsAre(16));
  EXPECT_EQ(valueAs<int64_t>(device.launches[1].arguments[1]), 8);
  // An empty buffer has a valid map of other memory.
  EXPECT_THAT(maps[2].extents, ElementsAre(1, 1));
  EXPECT_NE(maps[2].address, maps[0].address);
  EXPECT_NE(maps[2].address, nullptr);
}

TEST_F(ExecutorTest, RaisesAFaultOnceAtTheNextSynchronisation) {
  launch().arguments = {{Argument::FaultFlag}};
  Executor executor(device, plan);
  ASSERT_TRUE(executor.run(matmulCall(8, 8, 8), nullptr));
  EXPECT_EQ(errorOf(executor.synchronize(nullptr)), "ok");
  device.onLaunch = [](const auto &launched) {
    *valueAs<uint32_t *>(launched.arguments[0]) = 2;
  };
  ASSERT_TRUE(executor.run(matmulCall(8, 8, 8), nullptr));
  EXPECT_EQ(errorOf(executor.synchronize(nullptr)),
            "kernel 'matmul' used a subscript outside 'B'");
  EXPECT_EQ(errorOf(executor.synchronize(nullptr)), "ok");
}

TEST_F(ExecutorTest, RefusesWhatALaunchCannotHold) {
  launch().blocks = constant(int64_t(1) << 31);
  EXPECT_THAT(
      run(matmulCall(8, 8, 8)),
      HasSubstr("2147483648 thread blocks, but a launch can have 2147483647"));
  launch().blocks = constant(3);
  launch().clusterSize = 2;
  EXPECT_THAT(run(matmulCall(8, 8, 8)), HasSubstr("clusters of 2"));
  launch().clusterSize = 1;
  launch().arguments = {{Argument::Int32, 0, constant(int64_t(1) << 31)}};
  EXPECT_THAT(run(matmulCall(8, 8, 8)), HasSubstr("32-bit"));
  launch().sharedBytes = 300000;
  EXPECT_THAT(
      run(matmulCall(8, 8, 8)),
      HasSubstr(
          "300000 bytes of shared memory, but Fake gives a block 232448"));
  EXPECT_THAT(device.launches, IsEmpty());
}

TEST_F(ExecutorTest, RunsOnlyCodeThatTheGpuCan) {
  auto runOn = [&](const char *architecture, int major, int minor) {
    variant().architecture = architecture;
    device.facts.major = major;
    device.facts.minor = minor;
    return run(matmulCall(8, 8, 8));
  };
  EXPECT_EQ(runOn("sm_80", 12, 0), "ok");
  EXPECT_THAT(runOn("sm_89", 8, 6),
              HasSubstr("for sm_89, which Fake (sm_86) cannot run"));
  EXPECT_THAT(runOn("sm_90a", 10, 0),
              HasSubstr("for sm_90a, which Fake (sm_100) cannot run"));
}

} // namespace
} // namespace heddle::testing
