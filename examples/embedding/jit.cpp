//===- jit.cpp - Compiling and running a kernel from C++ ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <heddle/heddle.hpp>

#include <cstdio>

using namespace heddle::api;

static int fail(const Status &status) {
  std::fprintf(stderr, "%s\n", status.message());
  return 1;
}

int main() {
  Result<Program> program = Program::fromSource(R"(
    kernel shortest(A: f32[M, K], B: f32[K, N]) -> (C: f32[M, N]) {
      C[i, j] = min[k](A[i, k] + B[k, j])
    })");
  if (!program)
    return fail(program);
  Result<Kernel> kernel = program->kernel();
  if (!kernel)
    return fail(kernel);

  // Host tensors go to the GPU and back, or to the emulator.
  std::vector<float> roads = {0, 1, 9, 9, 0, 2, 4, 9, 0}, trips(9);
  Tensor in(roads.data(), HEDDLE_HOST, HEDDLE_F32, {3, 3});
  Tensor out(trips.data(), HEDDLE_HOST, HEDDLE_F32, {3, 3});
  if (Status status = kernel->launch({in, in, out}); !status)
    return fail(status);
  for (float length : trips)
    std::printf("%g ", length);
  std::printf("\n");
}
