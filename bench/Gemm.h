//===- Gemm.h - A kernel seen as a matrix product -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_BENCH_GEMM_H
#define HEDDLE_BENCH_GEMM_H

#include "heddle/Frontend/AST.h"
#include "heddle/Runtime/Call.h"

#include "llvm/ADT/StringRef.h"

namespace heddle {

struct GemmShape {
  int m = 0;
  int n = 0;
  int k = 0;

  /// Reads `MxNxK`.
  static Result<GemmShape> parse(llvm::StringRef text);
  std::string toString() const { return concat(m, "x", n, "x", k); }
  double operations() const { return 2.0 * m * n * k; }
};

/// The product C = A B that a kernel's signature suggests.
struct Gemm {
  /// Takes the first two matrices among the inputs, and the first result.
  static Result<Gemm> find(const ast::Kernel &kernel);

  NamedSizes sizesFor(GemmShape shape) const {
    return {{m, shape.m}, {n, shape.n}, {k, shape.k}};
  }

  /// Parameter numbers.
  size_t a = 0, b = 0, c = 0;
  /// Size names.
  std::string m, n, k;
  /// A is [K, M].
  bool transposesA = false;
  /// B is [N, K].
  bool transposesB = false;
  /// The kernel casts to tf32, so the rival may too.
  bool usesTf32 = false;
};

} // namespace heddle

#endif // HEDDLE_BENCH_GEMM_H
