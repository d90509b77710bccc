//===- LaunchCost.cpp - What embedding Heddle costs -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints each figure beside its limit, and fails if one is missed.
//
//===----------------------------------------------------------------------===//

#include "Client.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>

using namespace client;

template <typename Body>
static double microsecondsOf(Body body) {
  auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double, std::micro>(
             std::chrono::steady_clock::now() - start)
      .count();
}

static double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The size of each parameter of the one launch in \p graph.
static std::vector<size_t> parameterSizesIn(CUgraph graph) {
  CUgraphNode node = nullptr;
  size_t nodes = 0;
  CUDA(cuGraphGetNodes, graph, nullptr, &nodes);
  require(nodes == 1, "the kernel is not a single launch");
  CUDA(cuGraphGetNodes, graph, &node, &nodes);
  CUDA_KERNEL_NODE_PARAMS launch = {};
  CUDA(cuGraphKernelNodeGetParams, node, &launch);
  auto *describe = lookUp<CUresult(CUfunction, size_t, size_t *, size_t *)>(
      "cuFuncGetParamInfo");
  std::vector<size_t> sizes;
  for (size_t offset = 0, size = 0;
       describe(launch.func, sizes.size(), &offset, &size) == CUDA_SUCCESS;)
    sizes.push_back(size);
  require(!sizes.empty(), "cannot read the kernel's parameters");
  return sizes;
}

static CUfunction loadEmptyKernel(const std::vector<size_t> &sizes) {
  std::string ptx =
      ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry empty(";
  for (size_t i = 0; i < sizes.size(); ++i)
    ptx += std::string(i ? ", " : "") + ".param .align " +
           std::to_string(std::min<size_t>(sizes[i], 64)) + " .b8 p" +
           std::to_string(i) + "[" + std::to_string(sizes[i]) + "]";
  ptx += ") { ret; }\n";
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUDA(cuModuleLoadData, &module, ptx.c_str());
  CUDA(cuModuleGetFunction, &function, module, "empty");
  return function;
}

/// The host's time for one of a batch of launches too few to fill the queue.
template <typename Launch>
static double timeBatch(CUstream stream, Launch launch) {
  constexpr int batch = 100;
  CUDA(cuStreamSynchronize, stream);
  return microsecondsOf([&] {
           for (int i = 0; i < batch; ++i)
             launch(i);
         }) /
         batch;
}

static void warmLaunch(const char *source, heddle_type type,
                       const std::vector<int64_t> &shape) {
  Kernel kernel = compile(source);
  std::vector<Array> arrays;
  arrays.reserve(2 * kernel.parameterCount());
  std::array<std::vector<heddle_tensor>, 2> calls;
  for (auto &call : calls)
    for (size_t p = 0; p < kernel.parameterCount(); ++p)
      call.push_back(arrays.emplace_back(type, shape));
  CUstream stream = createStream();
  auto launch = [&](int which) { check(kernel.launch(calls[which], stream)); };
  launch(0);

  std::vector<size_t> sizes =
      parameterSizesIn(capture(stream, [&] { launch(0); }));
  CUfunction empty = loadEmptyKernel(sizes);
  CUtensorMap value = {};
  std::vector<void *> values(sizes.size(), &value);
  auto *launchKernel = DRIVER(cuLaunchKernel);
  auto launchBare = [&](int) {
    check(launchKernel(empty, 1, 1, 1, 32, 1, 1, 0, stream, values.data(),
                       nullptr),
          "cuLaunchKernel");
  };

  std::vector<double> bare, same, alternating;
  for (int round = 0; round < 301; ++round) {
    bare.push_back(timeBatch(stream, launchBare));
    same.push_back(timeBatch(stream, [&](int) { launch(0); }));
    alternating.push_back(timeBatch(stream, [&](int i) { launch(i % 2); }));
  }
  check(heddle::api::synchronize());
  std::printf("warm %s (%zu parameters, %td tensor maps): bare %.2f us, same "
              "pointers %.2f us, alternating %.2f us (limit: bare + 1.5)\n",
              kernel.name(), sizes.size(),
              std::ranges::count(sizes, sizeof(CUtensorMap)), medianOf(bare),
              medianOf(same), medianOf(alternating));
  require(std::max(medianOf(same), medianOf(alternating)) <=
              medianOf(bare) + 1.5,
          "a warm launch costs too much");
}

static void firstResult(const char *situation, double limitMilliseconds) {
  constexpr uint16_t one = 0x3f80, thousand24 = 0x4480;
  Array a(HEDDLE_BF16, {1024, 1024}), b(a.type, a.shape), c(a.type, a.shape);
  std::vector<uint16_t> ones(a.bytes / 2, one);
  a.write(ones);
  b.write(ones);
  double milliseconds = 1e-3 * microsecondsOf([&] {
                          check(compile(matmulSource).launch({a, b, c}));
                          check(heddle::api::synchronize());
                        });
  std::printf("first matmul, %s: %.1f ms (limit: %.0f)\n", situation,
              milliseconds, limitMilliseconds);
  require(c.read<uint16_t>() == std::vector(ones.size(), thousand24),
          "the product is wrong");
  require(milliseconds < limitMilliseconds, "the first result is too late");
}

static void sweep() {
  Kernel kernel = compile(matmulSource);
  Array a(HEDDLE_BF16, {4096, 1024}), b(a.type, {1024, 1024}),
      c(a.type, a.shape);
  for (int64_t m = 1; m <= 4096; ++m) {
    a.shape[0] = c.shape[0] = m;
    check(kernel.launch({a, b, c}));
  }
  check(heddle::api::synchronize());
  std::printf("M from 1 to 4096: %zu variants (limit: 12)\n",
              kernel.variantCount());
  require(kernel.variantCount() <= 12, "there are too many variants");
}

/// Shows that the code which the library assembles is as fast as the tool's.
static void throughput() {
  constexpr int64_t n = 4096, runs = 20;
  Kernel kernel = compile(matmulSource);
  Array a(HEDDLE_BF16, {n, n}), b(a.type, a.shape), c(a.type, a.shape);
  auto run = [&] {
    for (int i = 0; i < runs; ++i)
      check(kernel.launch({a, b, c}));
    check(heddle::api::synchronize());
  };
  run();
  std::printf("matmul of 4096 by 4096 zeros: %.0f TFLOP/s\n",
              2e-6 * n * n * n * runs / microsecondsOf(run));
}

static void leaks() {
  Kernel kernel = compile(mirrorSource);
  Array x(HEDDLE_F32, {4096}), y(x.type, x.shape);
  CUstream stream = createStream();
  // Gives the resident and the free device memory afterwards, in KiB.
  auto run = [&](int launches) {
    for (int i = 0; i < launches; ++i)
      check(kernel.launch({x, y}, stream));
    check(heddle::api::synchronize());
    size_t available = 0, total = 0, pages = 0, resident = 0;
    CUDA(cuMemGetInfo, &available, &total);
    std::ifstream("/proc/self/statm") >> pages >> resident;
    return std::pair(resident * getpagesize() / 1024, available / 1024);
  };
  auto [hostBefore, deviceBefore] = run(20000);
  auto [hostAfter, deviceAfter] = run(100000);
  std::printf("100,000 launches with a workspace: resident %zu -> %zu KiB, "
              "free on the GPU %zu -> %zu KiB\n",
              hostBefore, hostAfter, deviceBefore, deviceAfter);
  // The least block from malloc, lost at each launch, would be 3 MiB.
  require(hostAfter < hostBefore + 1024, "host memory leaks");
  require(deviceAfter >= deviceBefore, "device memory leaks");
}

int main() {
  std::string cache =
      std::filesystem::temp_directory_path() / "heddle-cache-XXXXXX";
  require(mkdtemp(cache.data()), "cannot create " + cache);
  setenv("HEDDLE_CACHE_DIR", cache.c_str(), 1);
  unsetenv("HEDDLE_CACHE_SIZE");
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const std::function<void()> measurements[] = {
      [] { firstResult("empty cache", 1000); },
      [] { firstResult("from the disk cache", 20); },
      [] { warmLaunch(twiceSource, HEDDLE_F32, {1024}); },
      [] { warmLaunch(matmulSource, HEDDLE_BF16, {256, 256}); },
      sweep,
      throughput,
      leaks};
  auto passed = std::ranges::count_if(measurements, runApart);
  std::filesystem::remove_all(cache);
  return passed == std::ssize(measurements) ? 0 : 1;
}
