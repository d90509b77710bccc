//===- Gemm.cpp - A kernel seen as a matrix product -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gemm.h"

#include "llvm/ADT/STLExtras.h"

using namespace heddle;

Result<GemmShape> GemmShape::parse(llvm::StringRef text) {
  GemmShape shape;
  llvm::StringRef rest = text;
  if (rest.consumeInteger(10, shape.m) || !rest.consume_front("x") ||
      rest.consumeInteger(10, shape.n) || !rest.consume_front("x") ||
      rest.getAsInteger(10, shape.k) ||
      std::min({shape.m, shape.n, shape.k}) < 1)
    return makeError(
        "expected a shape of positive sizes like 4096x4096x1024, but got '",
        text.str(), "'");
  return shape;
}

static bool isMatrix(const Parameter &parameter) {
  return parameter.shape.size() == 2 &&
         llvm::all_of(parameter.shape, [](const SizeExpr &dimension) {
           return dimension.kind == SizeExpr::Kind::Size;
         });
}

Result<Gemm> Gemm::find(const ast::Kernel &kernel) {
  const Signature &signature = kernel.signature;
  Error mismatch =
      makeError("kernel '", signature.name,
                "' is no matrix product: it needs inputs "
                "[M, K] or [K, M] and [K, N] or [N, K], and a result [M, N]");
  std::vector<size_t> inputs, results;
  for (auto [number, parameter] : llvm::enumerate(signature.parameters))
    if (isMatrix(parameter))
      (parameter.isWritten() ? results : inputs).push_back(number);
  if (inputs.size() < 2 || results.empty())
    return mismatch;

  auto sizeOf = [&](size_t number, size_t dimension) {
    return signature.sizes[signature.parameters[number].shape[dimension].value];
  };
  Gemm gemm = {inputs[0], inputs[1], results[0], sizeOf(results[0], 0),
               sizeOf(results[0], 1)};
  gemm.transposesA = sizeOf(gemm.a, 1) == gemm.m;
  gemm.transposesB = sizeOf(gemm.b, 0) == gemm.n;
  gemm.k = sizeOf(gemm.a, gemm.transposesA ? 0 : 1);
  if (sizeOf(gemm.a, gemm.transposesA ? 1 : 0) != gemm.m ||
      sizeOf(gemm.b, gemm.transposesB ? 0 : 1) != gemm.n ||
      sizeOf(gemm.b, gemm.transposesB ? 1 : 0) != gemm.k ||
      gemm.sizesFor({}).size() != 3)
    return mismatch;
  gemm.usesTf32 = llvm::any_of(kernel.arena, [](const auto &expr) {
    return expr->kind == ast::Expr::Kind::CastTf32;
  });
  return gemm;
}
