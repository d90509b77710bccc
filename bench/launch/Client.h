//===- Client.h - What a small CUDA application needs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any failure ends the process with a message.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_BENCH_LAUNCH_CLIENT_H
#define HEDDLE_BENCH_LAUNCH_CLIENT_H

#include "heddle/heddle.hpp"

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <numeric>
#include <sys/wait.h>
#include <unistd.h>

#define HEDDLE_SYMBOL(function) #function
/// A function of the driver, in the version that cuda.h gives its name to.
#define DRIVER(function)                                                       \
  client::lookUp<decltype(function)>(HEDDLE_SYMBOL(function))
#define CUDA(function, ...)                                                    \
  client::check(DRIVER(function)(__VA_ARGS__), #function)

namespace client {

using heddle::api::Kernel;

constexpr const char *twiceSource =
    "kernel twice(X: f32[N]) -> (Y: f32[N]) { Y[i] = 2 * X[i] }";
constexpr const char *matmulSource = R"(
kernel matmul(A: bf16[M, K], B: bf16[K, N]) -> (C: bf16[M, N]) {
  C[i, j] = sum[k](A[i, k] * B[k, j])
})";
/// Two launches, with a workspace between them.
constexpr const char *mirrorSource = R"(
kernel mirror(X: f32[N]) -> (Y: f32[N]) {
  let T[i] = 2 * X[i]
  Y[i] = T[i] + T[N - 1 - i]
}
schedule mirror { store T })";

inline void require(bool condition, const std::string &otherwise) {
  if (condition)
    return;
  std::fprintf(stderr, "error: %s\n", otherwise.c_str());
  std::exit(1);
}

inline void check(const heddle::api::Status &status) {
  if (!status)
    require(false, status.message());
}

inline void check(CUresult result, const char *function) {
  if (result != CUDA_SUCCESS)
    require(false, function + (" gave CUDA error " + std::to_string(result)));
}

template <typename Function>
Function *lookUp(const char *name) {
  static void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(driver, "this needs an NVIDIA driver and a GPU");
  void *function = dlsym(driver, name);
  require(function, std::string("the driver lacks ") + name);
  return reinterpret_cast<Function *>(function);
}

inline void enterPrimaryContext() {
  CUcontext context = nullptr;
  CUDA(cuInit, 0);
  CUDA(cuDevicePrimaryCtxRetain, &context, 0);
  CUDA(cuCtxSetCurrent, context);
}

inline CUstream createStream() {
  CUstream stream = nullptr;
  CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

inline CUgraph capture(CUstream stream, const std::function<void()> &work) {
  CUgraph graph = nullptr;
  CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  work();
  CUDA(cuStreamEndCapture, stream, &graph);
  return graph;
}

inline Kernel compile(const char *source) {
  auto program = heddle::api::Program::fromSource(source);
  check(program);
  auto kernel = program->kernel();
  check(kernel);
  return std::move(*kernel);
}

/// A dense tensor of 16-bit or 32-bit elements on GPU 0, which starts as zeros
/// and lasts as long as its context.
struct Array {
  Array(heddle_type type, std::vector<int64_t> extents)
      : type(type), shape(std::move(extents)),
        bytes(std::accumulate(shape.begin(), shape.end(),
                              size_t(type == HEDDLE_BF16 ? 2 : 4),
                              std::multiplies())) {
    CUDA(cuMemAlloc, &address, bytes);
    write(std::vector<char>(bytes));
  }

  template <typename T>
  void write(const std::vector<T> &values) const {
    CUDA(cuMemcpyHtoD, address, values.data(), bytes);
    CUDA(cuStreamSynchronize, nullptr);
  }

  template <typename T>
  std::vector<T> read() const {
    std::vector<T> values(bytes / sizeof(T));
    CUDA(cuMemcpyDtoH, values.data(), address, bytes);
    return values;
  }

  operator heddle_tensor() const {
    return {reinterpret_cast<void *>(address),
            0,
            type,
            static_cast<int32_t>(shape.size()),
            shape.data(),
            nullptr};
  }

  heddle_type type;
  std::vector<int64_t> shape;
  size_t bytes;
  CUdeviceptr address = 0;
};

/// Whether \p body succeeds within a minute, in a process of its own in which
/// CUDA has started. The caller must not have started CUDA itself.
inline bool runApart(const std::function<void()> &body) {
  std::fflush(stdout);
  pid_t child = fork();
  require(child >= 0, "cannot start a process");
  if (child == 0) {
    alarm(60);
    enterPrimaryContext();
    body();
    std::exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    std::fprintf(stderr, "error: ended by signal %d\n", WTERMSIG(status));
  return status == 0;
}

} // namespace client

#endif // HEDDLE_BENCH_LAUNCH_CLIENT_H
