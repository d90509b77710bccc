//===- CudaDeviceTest.cpp - Tests on a mock libcuda -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"
#include "Testing.h"
#include "heddle/Runtime/Cuda.h"
#include "heddle/Runtime/Executor.h"

#include <numeric>
#include <thread>

namespace heddle::testing {
namespace {
using ::testing::AllOf;
using ::testing::HasSubstr;

struct CudaDeviceTest : ::testing::Test {
  CudaDeviceTest() {
    mockCuda = MockCuda();
    Launch launch = {"matmul",
                     size(0),
                     384,
                     2,
                     200000,
                     {{0, {1, 0}, {64, 128}, 128}},
                     {{LaunchArgument::Kind::Int32, 0, size(1)},
                      {LaunchArgument::Kind::TensorMap, 0}}};
    plan.variants = {{*assumeRowMajor(plan.signature, {}),
                      "sm_90a",
                      ".version 8.0\n.entry matmul",
                      {},
                      {launch}}};
  }

  ~CudaDeviceTest() override {
    EXPECT_EQ(mockCuda.liveObjects, 0);
    EXPECT_EQ(mockContextDepth(), 0);
  }

  static std::unique_ptr<Device> open() { return std::move(*openCudaDevice()); }

  std::string run(const Call &call) const {
    std::unique_ptr<Device> device = open();
    Executor executor(*device, plan);
    Status status = executor.run(call, nullptr);
    return errorOf(status ? executor.synchronize(nullptr) : status);
  }

  Plan plan = {matmulSignature()};
};

TEST_F(CudaDeviceTest, ListsDevices) {
  mockCuda.devices = 2;
  Result<std::vector<DeviceInfo>> devices = listCudaDevices();
  ASSERT_EQ(errorOf(devices), "ok");
  ASSERT_EQ(devices->size(), 2U);
  EXPECT_EQ(devices->back().name, "Mock GPU");
  EXPECT_EQ(devices->back().architecture(), "sm_90");
  EXPECT_EQ(devices->back().driver, "CUDA 13.0");
}

TEST_F(CudaDeviceTest, SaysWhyItCannotStart) {
  mockCuda.failures["cuInit"] = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  EXPECT_THAT(
      errorOf(openCudaDevice()),
      HasSubstr("cuInit failed: the mock refused (CUDA_ERROR_MOCK); check"));
  mockCuda.failures["cuInit"] = CUDA_ERROR_STUB_LIBRARY;
  EXPECT_THAT(errorOf(openCudaDevice()), HasSubstr("stub"));
  mockCuda.devices = 0;
  EXPECT_THAT(errorOf(openCudaDevice()), HasSubstr("finds no GPU"));
  mockCuda.version = 11040;
  EXPECT_THAT(errorOf(openCudaDevice()),
              HasSubstr("supports CUDA 11.4, but the code is PTX 8.0, which "
                        "needs CUDA 12.0"));
}

TEST_F(CudaDeviceTest, RefusesPtxThatIsNewerThanTheDriver) {
  plan.variants[0].ptx = "// A comment.\n.version 8.7\n.entry matmul";
  mockCuda.version = 12060;
  EXPECT_THAT(run(matmulCall(8, 8, 8)),
              HasSubstr("supports CUDA 12.6, but the code is PTX 8.7, which "
                        "needs CUDA 12.8"));
  mockCuda.version = 12080;
  EXPECT_EQ(run(matmulCall(8, 8, 8)), "ok");
}

TEST_F(CudaDeviceTest, CopiesMoreThanItsStagingBufferHolds) {
  std::vector<uint32_t> source(5'000'001), destination(source.size());
  std::iota(source.begin(), source.end(), 0);
  auto bytes = static_cast<int64_t>(4 * source.size());
  std::unique_ptr<Device> device = open();
  Owned<void> memory = std::move(*device->allocate(bytes));
  ASSERT_TRUE(
      device->copyToDevice(memory.get(), source.data(), bytes, nullptr));
  ASSERT_TRUE(
      device->copyToHost(destination.data(), memory.get(), bytes, nullptr));
  EXPECT_TRUE(source == destination);
}

TEST_F(CudaDeviceTest, AllocatesNothingAndTooMuch) {
  std::unique_ptr<Device> device = open();
  EXPECT_EQ(errorOf(device->allocate(0)), "ok");
  EXPECT_THAT(errorOf(device->allocate(3LL << 30)),
              AllOf(HasSubstr("out of memory"),
                    HasSubstr("3072 MiB, and 1024 of 1024 MiB are free")));
}

TEST_F(CudaDeviceTest, LaunchesClustersWithTensorMapsFromANewThread) {
  std::unique_ptr<Device> device = open();
  Owned<Stream> stream = std::move(*device->createStream());
  int launches = 0;
  mockCuda.onLaunch = [&](const CUlaunchConfig &config, void **arguments) {
    ++launches;
    EXPECT_EQ(config.gridDimX, 6U);
    EXPECT_EQ(config.blockDimX, 384U);
    EXPECT_EQ(config.sharedMemBytes, 200000U);
    EXPECT_EQ(static_cast<void *>(config.hStream), stream.get());
    ASSERT_EQ(config.numAttrs, 1U);
    EXPECT_EQ(config.attrs[0].value.clusterDim.x, 2U);
    EXPECT_EQ(*static_cast<int32_t *>(arguments[0]), 24);
    EXPECT_THAT(std::span(static_cast<CUtensorMap *>(arguments[1])->opaque, 5),
                ::testing::ElementsAre(1ULL << 40,
                                       CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
                                       CU_TENSOR_MAP_SWIZZLE_128B, 24, 6));
  };
  Executor executor(*device, plan);
  std::thread([&] {
    EXPECT_EQ(errorOf(executor.run(matmulCall(6, 24, 8), stream.get())), "ok");
  }).join();
  EXPECT_EQ(launches, 1);
}

TEST_F(CudaDeviceTest, EncodesAMapOfAnEmptyBuffer) {
  Call call = matmulCall(8, 0, 8);
  call.arguments[0].data = nullptr;
  EXPECT_EQ(run(call), "ok");
}

TEST_F(CudaDeviceTest, NamesTheCallThatFailed) {
  for (const char *function :
       {"cuModuleLoadDataEx", "cuModuleGetFunction", "cuFuncSetAttribute",
        "cuMemAlloc", "cuMemHostAlloc", "cuMemcpy", "cuTensorMapEncodeTiled",
        "cuLaunchKernelEx", "cuStreamSynchronize"}) {
    mockCuda.failures = {{function, CUDA_ERROR_UNKNOWN}};
    EXPECT_THAT(run(matmulCall(8, 8, 8)),
                AllOf(HasSubstr(function), HasSubstr("the mock refused")));
  }
}

TEST_F(CudaDeviceTest, GivesTheAssemblersLog) {
  plan.variants[0].ptx = ".version 8.0";
  EXPECT_THAT(run(matmulCall(8, 8, 8)), HasSubstr("\nline 1: no entry"));
}

TEST_F(CudaDeviceTest, MeasuresInSeconds) {
  std::unique_ptr<Device> device = open();
  Owned<Event> event = std::move(*device->createEvent());
  ASSERT_TRUE(device->record(event.get(), nullptr));
  EXPECT_DOUBLE_EQ(*device->secondsBetween(event.get(), event.get()), 0.25e-3);
}

} // namespace
} // namespace heddle::testing
