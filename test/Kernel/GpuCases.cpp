//===- GpuCases.cpp - The C++ API on a real GPU ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Client.h"

#include <algorithm>
#include <thread>

using namespace client;

static constexpr int64_t length = 1 << 20;

static void finish() { check(heddle::api::synchronize()); }
static void fill(const Array &array, float value) {
  array.write(std::vector(array.bytes / 4, value));
}

static void expectAll(const Array &array, float expected) {
  for (float value : array.read<float>())
    if (value != expected)
      require(false,
              std::to_string(value) + " is not " + std::to_string(expected));
}

static void expectError(const heddle::api::Status &status,
                        const std::string &part) {
  std::string message = status.message();
  require(message.find(part) != std::string::npos,
          "expected \"" + part + "\", but got \"" + message + "\"");
}

static void newThread() {
  Kernel kernel = compile(twiceSource);
  Array x(HEDDLE_F32, {length}), y(x.type, x.shape);
  fill(x, 3);
  std::thread([&] { check(kernel.launch({x, y})); }).join();
  finish();
  expectAll(y, 6);
}

static void graphs() {
  Kernel kernel = compile(mirrorSource);
  Array x(HEDDLE_F32, {length}), y(x.type, x.shape);
  CUstream stream = createStream();
  // The first capture compiles and loads; the second is warm.
  CUgraph captured[2];
  for (CUgraph &graph : captured)
    graph = capture(stream, [&] { check(kernel.launch({x, y}, stream)); });
  kernel = Kernel();
  float input = 0;
  for (CUgraph graph : captured) {
    size_t nodes = 0;
    CUDA(cuGraphGetNodes, graph, nullptr, &nodes);
    require(nodes == 4, "expected two launches, an allocation and a release");
    CUgraphExec executable = nullptr;
    CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
    for (int replay = 0; replay < 3; ++replay) {
      fill(x, ++input);
      CUDA(cuGraphLaunch, executable, stream);
      finish();
      expectAll(y, 4 * input);
    }
  }
}

static void concurrentStreams() {
  Kernel kernel = compile(mirrorSource);
  auto work = [&](float input) {
    enterPrimaryContext();
    Array x(HEDDLE_F32, {length}), y(x.type, x.shape);
    fill(x, input);
    CUstream stream = createStream();
    for (int round = 0; round < 20; ++round) {
      for (int i = 0; i < 50; ++i)
        check(kernel.launch({x, y}, stream));
      CUDA(cuStreamSynchronize, stream);
      expectAll(y, 4 * input);
    }
  };
  std::jthread threads[] = {std::jthread(work, 1), std::jthread(work, 2),
                            std::jthread(work, 3), std::jthread(work, 4)};
}

static void callersContexts() {
  Kernel kernel = compile(mirrorSource);
  auto *create =
      lookUp<CUresult(CUcontext *, unsigned, CUdevice)>("cuCtxCreate_v2");
  for (float input : {1.0F, 2.0F, 3.0F}) {
    CUcontext context = nullptr, current = nullptr;
    check(create(&context, 0, 0), "cuCtxCreate");
    Array x(HEDDLE_F32, {length}), y(x.type, x.shape);
    fill(x, input);
    check(kernel.launch({x, y}, createStream()));
    finish();
    CUDA(cuCtxGetCurrent, &current);
    require(current == context, "the current context changed");
    expectAll(y, 4 * input);
    CUDA(cuCtxDestroy, context);
  }
  finish();
}

static void identicalRuns() {
  Kernel kernel = compile(matmulSource);
  Array a(HEDDLE_BF16, {1024, 8192}), b(a.type, {8192, 1024}),
      copy(a.type, a.shape);
  Array first(a.type, {1024, 1024}), again(a.type, first.shape);
  std::vector<uint16_t> values(a.bytes / 2);
  uint32_t state = 1;
  for (uint16_t &value : values) {
    state = state * 1664525 + 1013904223;
    value = 0x3f00 | (state >> 16 & 0x80ff);
  }
  for (const Array *array : {&a, &b, &copy})
    array->write(values);
  check(kernel.launch({a, b, first}));
  std::vector<uint16_t> expected = first.read<uint16_t>();
  require(expected != std::vector<uint16_t>(expected.size()),
          "the product is zero");
  // Only tensor maps that follow the new addresses give the same result now.
  fill(a, 0);
  for (int run = 0; run < 100; ++run) {
    fill(again, 0);
    check(kernel.launch({copy, b, again}));
    require(again.read<uint16_t>() == expected,
            "run " + std::to_string(run) + " differs");
  }
}

static void emptyReduction() {
  Array a(HEDDLE_BF16, {256, 64}), b(a.type, {64, 256}), c(a.type, {256, 256});
  a.shape[1] = b.shape[0] = 0;
  fill(c, 1);
  check(compile(matmulSource).launch({a, b, c}));
  finish();
  expectAll(c, 0);
}

static void pendingSubscriptError() {
  Array x(HEDDLE_F32, {8}), at(HEDDLE_I32, {2}), y(x.type, {2});
  at.write<int32_t>({1, 8});
  check(compile("kernel take(X: f32[N], At: i32[M]) -> (Y: f32[M]) { Y[i] = "
                "X[At[i]] }")
            .launch({x, at, y}));
  expectError(heddle::api::synchronize(), "used a subscript outside 'X'");
  finish();
}

static void inPlace() {
  Array x(HEDDLE_F32, {length}), y(x.type, x.shape);
  fill(x, 1);
  Kernel twice = compile(twiceSource);
  check(twice.launch({x, y}));
  check(twice.launch({x, x}));
  finish();
  expectAll(x, 2);
  Array a(HEDDLE_F32, {64, 64}), b(a.type, a.shape);
  Kernel transpose =
      compile("kernel t(X: f32[N, N]) -> (Y: f32[N, N]) { Y[i, j] = X[j, i] }");
  check(transpose.launch({a, b}));
  expectError(transpose.launch({a, a}), "'Y' overlaps 'X'");
}

static void hostTensors() {
  std::vector<float> x = {1, 2, 3}, y(5, -1);
  using heddle::api::Tensor;
  check(compile(twiceSource)
            .launch({Tensor(x.data(), HEDDLE_HOST, HEDDLE_F32, {3}),
                     Tensor(y.data(), HEDDLE_HOST, HEDDLE_F32, {3}, {2})}));
  require(y == std::vector<float>{2, -1, 4, -1, 6}, "the result is wrong");
}

static void exitWithWorkQueued() {
  static Kernel kernel = compile(mirrorSource);
  Array x(HEDDLE_F32, {16 * length}), y(x.type, x.shape);
  for (int i = 0; i < 200; ++i)
    check(kernel.launch({x, y}));
}

int main() {
  const std::pair<const char *, void (*)()> cases[] = {
      {"a new thread", newThread},
      {"graphs", graphs},
      {"concurrent streams", concurrentStreams},
      {"the caller's contexts", callersContexts},
      {"identical runs", identicalRuns},
      {"an empty reduction", emptyReduction},
      {"a pending subscript error", pendingSubscriptError},
      {"in place", inPlace},
      {"host tensors", hostTensors},
      {"exit with work queued", exitWithWorkQueued}};
  int failures = 0;
  for (auto [name, body] : cases) {
    bool passed = runApart(body);
    std::fprintf(stderr, "%s: %s\n", passed ? "ok" : "FAILED", name);
    failures += !passed;
  }
  return failures;
}
