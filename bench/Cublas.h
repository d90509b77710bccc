//===- Cublas.h - cuBLAS, opened at run time ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_BENCH_CUBLAS_H
#define HEDDLE_BENCH_CUBLAS_H

#include "Gemm.h"
#include "heddle/Runtime/Device.h"

namespace heddle {

/// cuBLAS works in the first GPU's primary context, as Heddle does.
class Cublas {
public:
  /// Looks in the usual places if \p path is empty.
  static Result<Cublas> open(const std::string &path);

  /// Such as "13.1.0".
  const std::string &version() const { return versionName; }

  Status setStream(Stream *stream) const;
  /// Queues \p gemm on the dense, row-major tensors of \p call.
  Status enqueue(const Gemm &gemm, GemmShape shape, const Call &call) const;

private:
  /// What cublas_api.h declares, with its enumerations as `int`.
  struct Functions {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*getVersion)(void *handle, int *version);
    int (*setStream)(void *handle, Stream *stream);
    const char *(*getStatusString)(int status);
    int (*gemmEx)(void *handle, int transposesA, int transposesB, int m, int n,
                  int k, const void *alpha, const void *a, int typeA,
                  int pitchA, const void *b, int typeB, int pitchB,
                  const void *beta, void *c, int typeC, int pitchC,
                  int computeType, int algorithm);
  };

  Status check(const char *function, int status) const;

  Functions functions = {};
  Owned<void> handle;
  std::string versionName;
};

} // namespace heddle

#endif // HEDDLE_BENCH_CUBLAS_H
