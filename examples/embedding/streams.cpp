//===- streams.cpp - Overlapping copies with compute ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Multiplies a tall matrix from pinned host memory, a slab of rows at a time.
// With two streams, one slab's copies run during another's product.
//
//===----------------------------------------------------------------------===//

#include <heddle/heddle.hpp>

#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

using namespace heddle::api;

constexpr int64_t slabs = 16, rows = 4096, width = 2048,
                  slabElements = rows * width;
constexpr size_t slabBytes = slabElements * sizeof(float);

static void check(CUresult result) {
  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "CUDA error %d\n", result);
    std::exit(1);
  }
}

static void check(const Status &status) {
  if (!status) {
    std::fprintf(stderr, "%s\n", status.message());
    std::exit(1);
  }
}

static float *allocatePinned(int64_t elements) {
  void *memory = nullptr;
  check(cuMemAllocHost(&memory, elements * sizeof(float)));
  return static_cast<float *>(memory);
}

static Tensor onGpu(CUdeviceptr address, int64_t height) {
  return {reinterpret_cast<void *>(address), 0, HEDDLE_F32, {height, width}};
}

int main() {
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  Result<Program> program = Program::fromSource(R"(
    kernel product(A: f32[M, K], B: f32[K, N]) -> (C: f32[M, N]) {
      C[i, j] = sum[k](A[i, k] * B[k, j])
    })");
  check(program);
  Result<Kernel> product = program->kernel();
  check(product);

  // B doubles A, so that the result is easy to check.
  float *a = allocatePinned(slabs * slabElements),
        *c = allocatePinned(slabs * slabElements);
  for (int64_t element = 0; element < slabs * slabElements; ++element)
    a[element] = float(element % 1009);
  std::vector<float> doubling(width * width);
  for (int64_t row = 0; row < width; ++row)
    doubling[row * width + row] = 2;
  CUdeviceptr b = 0;
  check(cuMemAlloc(&b, doubling.size() * sizeof(float)));
  check(cuMemcpyHtoD(b, doubling.data(), doubling.size() * sizeof(float)));
  check(cuCtxSynchronize());

  struct Lane {
    CUstream stream;
    CUdeviceptr a, c;
  } lanes[2];
  for (Lane &lane : lanes) {
    check(cuStreamCreate(&lane.stream, CU_STREAM_NON_BLOCKING));
    check(cuMemAlloc(&lane.a, slabBytes));
    check(cuMemAlloc(&lane.c, slabBytes));
  }

  auto milliseconds = [&](int streams) {
    std::fill_n(c, slabs * slabElements, -1.0f);
    auto start = std::chrono::steady_clock::now();
    for (int64_t slab = 0; slab < slabs; ++slab) {
      const Lane &lane = lanes[slab % streams];
      check(cuMemcpyHtoDAsync(lane.a, a + slab * slabElements, slabBytes,
                              lane.stream));
      check(product->launch(
          {onGpu(lane.a, rows), onGpu(b, width), onGpu(lane.c, rows)},
          lane.stream));
      check(cuMemcpyDtoHAsync(c + slab * slabElements, lane.c, slabBytes,
                              lane.stream));
    }
    check(cuCtxSynchronize());
    return std::chrono::duration<double, std::milli>(
               std::chrono::steady_clock::now() - start)
        .count();
  };
  milliseconds(1); // The first launch compiles.
  double serial = milliseconds(1), overlapped = milliseconds(2);
  bool isRight = std::equal(a, a + slabs * slabElements, c,
                            [](float in, float out) { return out == 2 * in; });
  std::printf("%s: %.1f ms on one stream, %.1f ms on two\n",
              isRight ? "right" : "wrong", serial, overlapped);
  return !isRight;
}
