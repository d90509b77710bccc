//===- KernelTest.cpp - Launching through the C++ API ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/Kernel.h"
#include "../Runtime/MockCuda.h"
#include "../Runtime/Testing.h"
#include "heddle/heddle.hpp"

#include <list>
#include <thread>

using namespace heddle;
using namespace heddle::testing;
using api::Tensor;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Copies each element, and reports a negative one as a bad subscript.
static constexpr const char *copyPtx = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry copy(.param .u64 x, .param .u64 y, .param .u64 flag) {
  .reg .b64 %d<4>;
  .reg .b32 %r<2>;
  .reg .pred %p;
  ld.param.u64 %d0, [x];
  ld.param.u64 %d1, [y];
  ld.param.u64 %d2, [flag];
  mov.u32 %r0, %ctaid.x;
  mul.wide.u32 %d3, %r0, 4;
  add.u64 %d0, %d0, %d3;
  add.u64 %d1, %d1, %d3;
  ld.global.u32 %r1, [%d0];
  st.global.u32 [%d1], %r1;
  setp.lt.s32 %p, %r1, 0;
  mov.u32 %r1, 1;
  @%p st.global.u32 [%d2], %r1;
  ret;
})";

namespace {
using Kind = LaunchArgument::Kind;

/// `copy(X: i32[N], s: i32) -> (Y: i32[N])`, with one variant.
struct CopySource final : VariantSource {
  const Signature &signature() const override { return declared; }
  Result<std::shared_ptr<const Variant>>
  variantFor(const Call &, const DeviceInfo &,
             const Assembler &assembler) override {
    ++requests;
    if (assembler.assemble && variant->cubin.empty())
      variant->cubin = *assembler.assemble(variant->ptx);
    return std::shared_ptr<const Variant>(variant);
  }

  Signature declared = {
      "copy",
      {"N"},
      {{"X", Parameter::Role::Input, ElementType::I32, {size(0)}},
       {"s", Parameter::Role::Scalar, ElementType::I32},
       {"Y", Parameter::Role::Result, ElementType::I32, {size(0)}, {0}}}};
  std::shared_ptr<Variant> variant = std::make_shared<Variant>(
      Variant{.guard = {{{}}, {{}, {}, {}}},
              .architecture = "sm_80",
              .ptx = copyPtx,
              .launches = {{.entry = "copy",
                            .blocks = size(0),
                            .threads = 1,
                            .arguments = {{Kind::Address, 0},
                                          {Kind::Address, 2},
                                          {Kind::FaultFlag}}}}});
  int requests = 0;
};

class KernelTest : public ::testing::Test {
protected:
  KernelTest() {
    static unsigned long long nextId = 100;
    context = &contexts.emplace_back(MockContext{nextId++, 0});
    mockCuda = MockCuda();
    cuCtxPushCurrent(reinterpret_cast<CUcontext>(context));
    setenv("HEDDLE_DEVICE", "emu", 1);
  }
  ~KernelTest() override { cuCtxPopCurrent(nullptr); }

  static Tensor onGpu(uintptr_t data, int64_t length = 8, int64_t stride = 1) {
    return {address(data), 0, HEDDLE_I32, {length}, {stride}};
  }
  std::string launch(const Tensor &x, const Tensor &y, void *stream = nullptr) {
    return kernel.launch({x, Tensor::scalar(&scalar, HEDDLE_I32), y}, stream)
        .message();
  }
  /// Adds a scalar, tensor maps of X and of a workspace, and its address.
  void useEveryKindOfArgument() {
    source->variant->workspaces = {{"T", ElementType::I32, {size(0)}}};
    Launch &only = source->variant->launches[0];
    only.tensorMaps = {{0, {0}, {4}}, {3, {0}, {4}}};
    only.arguments.insert(only.arguments.end(), {{Kind::Scalar, 1},
                                                 {Kind::TensorMap, 0},
                                                 {Kind::TensorMap, 1},
                                                 {Kind::Address, 3}});
  }

  static inline std::list<MockContext> contexts;
  MockContext *context;
  CopySource *source = new CopySource;
  api::Kernel kernel{createKernel(std::unique_ptr<VariantSource>(source))};
  int32_t scalar = 0;
};
} // namespace

TEST_F(KernelTest, DescribesItself) {
  EXPECT_STREQ(kernel.name(), "copy");
  EXPECT_EQ(kernel.parameter(2)->role, HEDDLE_RESULT);
  EXPECT_EQ(kernel.parameter(3), nullptr);
  EXPECT_THAT(
      *kernel.resultShapes({onGpu(0, 5), Tensor::scalar(nullptr, HEDDLE_I32)}),
      ElementsAre(ElementsAre(5)));
}

TEST_F(KernelTest, RefusesWrongArguments) {
  Tensor x = onGpu(256), y = onGpu(512);
  EXPECT_EQ(launch(x, y), "");
  EXPECT_STREQ(api::Kernel().launch({}).message(), "the kernel is null");
  EXPECT_STREQ(kernel.launch({x}).message(),
               "kernel 'copy' takes 3 arguments, but got 1");
  EXPECT_THAT(
      kernel.launch({x, Tensor(&scalar, 0, HEDDLE_I32, {}), y}).message(),
      HasSubstr("'s' is on GPU 0, but a scalar must be on the host"));
  EXPECT_EQ(launch({address(256), 0, HEDDLE_F32, {8}}, y),
            "'X' has type f32, but the kernel declares i32");
  EXPECT_EQ(launch({address(256), 0, HEDDLE_I32, {8, 1}}, y),
            "'X' has rank 2, but the kernel declares rank 1");
  EXPECT_EQ(launch({address(256), HEDDLE_HOST, HEDDLE_I32, {8}}, y),
            "'Y' is on GPU 0, but 'X' is on the host");
  EXPECT_THAT(launch(x, onGpu(512, 9)),
              HasSubstr("'Y' is 9, but must be N = 8"));
  EXPECT_EQ(launch(onGpu(0), y), "'X' has a null address");
  EXPECT_THAT(launch(onGpu(258), y), HasSubstr("not a multiple"));
  EXPECT_THAT(launch({address(256), 7, HEDDLE_I32, {8}},
                     {address(512), 7, HEDDLE_I32, {8}}),
              HasSubstr("on GPU 7, but the last GPU is number 0"));
  EXPECT_EQ(mockCuda.calls["cuLaunchKernelEx"], 1);
}

TEST_F(KernelTest, ChecksOverlapWhenWarm) {
  EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
  EXPECT_EQ(launch(onGpu(256), onGpu(256)), "");
  EXPECT_EQ(launch(onGpu(256), onGpu(288)), "");
  EXPECT_THAT(launch(onGpu(256), onGpu(272)), HasSubstr("'Y' overlaps 'X'"));
  EXPECT_THAT(launch(onGpu(256), onGpu(240)), HasSubstr("'Y' overlaps 'X'"));
  EXPECT_EQ(launch(onGpu(256, 8, 8), onGpu(272, 8, 8)), "");
  EXPECT_THAT(launch(onGpu(256, 8, 8), onGpu(288, 8, 8)),
              HasSubstr("overlaps"));
}

TEST_F(KernelTest, ChecksTheGuardWhenWarm) {
  source->variant->guard.sizes[0].atMost = 8;
  source->variant->guard.narrowOffsets = true;
  EXPECT_EQ(launch(onGpu(4096), onGpu(512)), "");
  EXPECT_THAT(launch(onGpu(4096, 9), onGpu(512, 9)), HasSubstr("at most 8"));
  EXPECT_THAT(launch(onGpu(4096, 8, 1 << 28), onGpu(512)),
              HasSubstr("'X' has elements 2^30 or more apart"));
  EXPECT_EQ(mockCuda.calls["cuLaunchKernelEx"], 1);
}

TEST_F(KernelTest, LaunchesClusters) {
  Variant &variant = *source->variant;
  variant.architecture = "sm_90a";
  variant.ptx.replace(variant.ptx.find("sm_80"), 5, "sm_90a");
  variant.ptx.insert(variant.ptx.find('{'), ".reqnctapercluster 4 ");
  variant.ptx.replace(variant.ptx.find("%ctaid.x"), 8,
                      "%clusterid.x; mov.u32 %r1, %cluster_ctarank; mad.lo.u32 "
                      "%r0, %r0, 4, %r1");
  variant.launches[0].clusterSize = 4;
  mockCuda.onLaunch = [](const CUlaunchConfig &config, void **) {
    EXPECT_EQ(config.gridDimX, 8U);
    ASSERT_EQ(config.numAttrs, 1U);
    EXPECT_EQ(config.attrs[0].id, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
    EXPECT_EQ(config.attrs[0].value.clusterDim.x, 4U);
  };
  EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
  EXPECT_EQ(launch(onGpu(1024), onGpu(512)), "");
  EXPECT_THAT(launch(onGpu(256, 6), onGpu(512, 6)), HasSubstr("clusters of 4"));
  EXPECT_EQ(mockCuda.calls["cuLaunchKernelEx"], 2);

  std::vector<int32_t> x = {1, 2, 3, 4, 5, 6, 7, 8}, y(8);
  EXPECT_EQ(launch({x.data(), HEDDLE_HOST, HEDDLE_I32, {8}},
                   {y.data(), HEDDLE_HOST, HEDDLE_I32, {8}}),
            "");
  EXPECT_EQ(y, x);
}

TEST_F(KernelTest, OnlyPatchesWhenWarm) {
  useEveryKindOfArgument();
  uintptr_t x = 0;
  void *stream = address(64);
  mockCuda.onLaunch = [&](const CUlaunchConfig &config, void **values) {
    auto word = [&](int i) { return *static_cast<uintptr_t *>(values[i]); };
    EXPECT_EQ(config.hStream, stream);
    EXPECT_EQ(word(0), x);
    EXPECT_EQ(*static_cast<int32_t *>(values[3]), scalar);
    EXPECT_EQ(word(4), x);
    EXPECT_EQ(word(5), word(6));
    EXPECT_EQ(mockCuda.pooled.at(word(6)), stream);
  };
  for (scalar = 1; scalar <= 4; ++scalar) {
    mockCuda.calls.clear();
    x = uintptr_t(scalar) * 4096;
    EXPECT_EQ(launch(onGpu(x), onGpu(512), stream), "");
  }
  EXPECT_EQ(source->requests, 1);
  EXPECT_TRUE(mockCuda.pooled.empty());
  EXPECT_EQ(mockCuda.calls["cuLaunchKernelEx"], 1);
  EXPECT_EQ(mockCuda.calls["cuTensorMapEncodeTiled"], 0);
  EXPECT_EQ(mockCuda.calls["cuCtxPushCurrent"], 0);
}

TEST_F(KernelTest, StartsAndEndsInsideACapture) {
  useEveryKindOfArgument();
  mockCuda.capturing = true;
  EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
  EXPECT_THAT(source->variant->cubin, HasSubstr("cubin of"));
  kernel = api::Kernel();
  EXPECT_EQ(mockCuda.calls["cuCtxSynchronize"], 0);
}

TEST_F(KernelTest, LoadsOnceInEachContext) {
  for (int64_t length = 1; length < 3000; ++length)
    ASSERT_EQ(launch(onGpu(256, length), onGpu(1 << 20, length)), "");
  EXPECT_EQ(mockCuda.calls["cuModuleLoadDataEx"], 1);
  std::thread([&] {
    EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
    EXPECT_EQ(mockContextDepth(), 0);
  }).join();
  EXPECT_EQ(mockCuda.calls["cuModuleLoadDataEx"], 2);
  // A new context at the address of an old one.
  context->id += 1000;
  EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
  EXPECT_EQ(mockCuda.calls["cuModuleLoadDataEx"], 3);
  EXPECT_EQ(kernel.variantCount(), 1U);
  context->id = 0;
  EXPECT_STREQ(api::synchronize().message(), "");
}

TEST_F(KernelTest, GivesAPendingErrorOnceEvenAfterItIsFreed) {
  mockCuda.onLaunch = [](const CUlaunchConfig &, void **values) {
    **static_cast<uint32_t **>(values[2]) = 1;
  };
  EXPECT_EQ(launch(onGpu(256), onGpu(512)), "");
  kernel = api::Kernel();
  EXPECT_STREQ(api::synchronize().message(),
               "kernel 'copy' used a subscript outside 'X'");
  EXPECT_STREQ(api::synchronize().message(), "");
}

TEST_F(KernelTest, RunsHostTensorsWithAnyStrides) {
  std::vector<int32_t> x = {1, 2, 3}, y(5, 9);
  Tensor reversed(&x[2], HEDDLE_HOST, HEDDLE_I32, {3}, {-1});
  Tensor spaced(y.data(), HEDDLE_HOST, HEDDLE_I32, {3}, {2});
  EXPECT_EQ(launch(reversed, spaced), "");
  EXPECT_THAT(y, ElementsAre(3, 9, 2, 9, 1));
  x[0] = -1;
  EXPECT_EQ(launch(reversed, spaced),
            "kernel 'copy' used a subscript outside 'X'");
  EXPECT_THAT(y, ElementsAre(3, 9, 2, 9, 1));
  x[0] = 7;
  EXPECT_EQ(launch(reversed, spaced), "");
  EXPECT_EQ(y[4], 7);
}
