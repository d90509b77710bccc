//===- Cublas.cpp - cuBLAS, opened at run time ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cublas.h"

#include "llvm/Support/Process.h"

#include <dlfcn.h>

using namespace heddle;

// Values of cublasComputeType_t and cublasGemmAlgo_t.
static constexpr int computeF32 = 68;
static constexpr int computeF64 = 70;
static constexpr int computeTf32 = 77;
static constexpr int defaultAlgorithm = -1;

/// The value of cudaDataType.
static std::optional<int> dataTypeOf(ElementType type) {
  switch (type) {
  case ElementType::F32:
    return 0;
  case ElementType::F64:
    return 1;
  case ElementType::F16:
    return 2;
  case ElementType::BF16:
    return 14;
  default:
    return std::nullopt;
  }
}

static Result<void *> openLibrary(const std::string &path) {
  std::vector<std::string> candidates;
  std::string toolkit =
      llvm::sys::Process::GetEnv("CUDA_HOME").value_or("/usr/local/cuda");
  for (const char *name : {"libcublas.so.13", "libcublas.so.12"})
    candidates.insert(candidates.end(),
                      {name, concat(toolkit, "/lib64/", name)});
  if (!path.empty())
    candidates = {path};
  std::string reasons;
  for (const std::string &candidate : candidates) {
    if (void *library = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL))
      return library;
    reasons += concat("\n  ", dlerror());
  }
  return makeError("cannot open cuBLAS; give its path with --cublas", reasons);
}

Result<Cublas> Cublas::open(const std::string &path) {
  Result<void *> library = openLibrary(path);
  if (!library)
    return library.error();
  const char *missing = nullptr;
  auto resolve = [&]<typename Function>(Function *&function, const char *name) {
    function = reinterpret_cast<Function *>(dlsym(*library, name));
    if (!function)
      missing = name;
  };
  Cublas cublas;
  Functions &functions = cublas.functions;
  resolve(functions.create, "cublasCreate_v2");
  resolve(functions.destroy, "cublasDestroy_v2");
  resolve(functions.getVersion, "cublasGetVersion_v2");
  resolve(functions.setStream, "cublasSetStream_v2");
  resolve(functions.getStatusString, "cublasGetStatusString");
  resolve(functions.gemmEx, "cublasGemmEx");
  if (missing)
    return makeError("the cuBLAS library lacks ", missing);

  void *handle = nullptr;
  if (Status status = cublas.check("cublasCreate", functions.create(&handle));
      !status)
    return status.error();
  cublas.handle = Owned<void>(handle, functions.destroy);
  int version = 0;
  if (Status status = cublas.check("cublasGetVersion",
                                   functions.getVersion(handle, &version));
      !status)
    return status.error();
  cublas.versionName =
      concat(version / 10000, ".", version / 100 % 100, ".", version % 100);
  return cublas;
}

Status Cublas::check(const char *function, int status) const {
  return status == 0
             ? Status()
             : makeError(function,
                         " failed: ", functions.getStatusString(status));
}

Status Cublas::setStream(Stream *stream) const {
  return check("cublasSetStream", functions.setStream(handle.get(), stream));
}

Status Cublas::enqueue(const Gemm &gemm, GemmShape shape,
                       const Call &call) const {
  const TensorView &a = call.arguments[gemm.a], &b = call.arguments[gemm.b],
                   &c = call.arguments[gemm.c];
  std::optional<int> inputType = dataTypeOf(a.type),
                     resultType = dataTypeOf(c.type);
  if (!inputType || !resultType || a.type != b.type)
    return makeError("there is no cuBLAS rival here for ", nameOf(a.type),
                     " times ", nameOf(b.type), " to ", nameOf(c.type));

  static constexpr float singles[] = {0, 1};
  static constexpr double doubles[] = {0, 1};
  bool isDouble = a.type == ElementType::F64;
  auto constant = [&](int value) -> const void * {
    if (isDouble)
      return &doubles[value];
    return &singles[value];
  };
  int computeType = isDouble        ? computeF64
                    : gemm.usesTf32 ? computeTf32
                                    : computeF32;
  auto pitchOf = [](const TensorView &view) {
    return static_cast<int>(view.strides[0]);
  };
  // cuBLAS is column-major, so it sees the transposes, and C' = B' A'.
  return check("cublasGemmEx",
               functions.gemmEx(handle.get(), gemm.transposesB,
                                gemm.transposesA, shape.n, shape.m, shape.k,
                                constant(1), b.data, *inputType, pitchOf(b),
                                a.data, *inputType, pitchOf(a), constant(0),
                                c.data, *resultType, pitchOf(c), computeType,
                                defaultAlgorithm));
}
