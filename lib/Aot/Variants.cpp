//===- Variants.cpp - The variants that a library holds -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Aot/Library.h"
#include "heddle/Frontend/Frontend.h"

#include "llvm/ADT/STLExtras.h"

using namespace heddle;

/// From aligned rows, through any rows, to any strides and sizes.
static Result<std::vector<Assumptions>> guardsFor(const Signature &signature,
                                                  const NamedSizes &exact) {
  Result<Assumptions> aligned = assumeRowMajor(signature, exact);
  if (!aligned)
    return aligned.error();
  Assumptions rows = *aligned;
  for (SizeAssumption &size : rows.sizes)
    if (!size.exact)
      size.multipleOf = 1;
  for (auto [tensor, parameter] :
       llvm::zip_equal(rows.tensors, signature.parameters))
    if (parameter.role != Parameter::Role::Scalar)
      tensor.alignment = byteSizeOf(parameter.type);
  Assumptions general = rows;
  general.narrowIndices = false;
  for (TensorAssumption &tensor : general.tensors)
    tensor.unitDimension.reset();

  std::vector<Assumptions> guards = {*aligned, rows, general};
  guards.erase(llvm::unique(guards), guards.end());
  return guards;
}

/// Whether sm_86, which runs the code of sm_80, has enough shared memory.
static bool fitsSm86(const Variant &variant) {
  return variant.architecture == "sm_80" &&
         llvm::all_of(variant.launches, [](const Launch &launch) {
           return launch.sharedBytes <= 99 * 1024;
         });
}

/// Compiles \p request for each architecture that needs code of its own, and
/// fails only if all of them do.
static Result<std::vector<Variant>> compileForAll(CompileRequest request,
                                                  llvm::raw_ostream *remarks) {
  std::vector<Variant> variants;
  std::vector<std::pair<std::string, Error>> refusals;
  for (llvm::StringRef architecture : {"sm_90a", "sm_80", "sm_86"}) {
    if (architecture == "sm_86" && !variants.empty() &&
        fitsSm86(variants.back()))
      continue;
    request.architecture = architecture;
    if (Result<Plan> plan = compileToPlan(request))
      variants.push_back(std::move(plan->variants.front()));
    else
      refusals.emplace_back(architecture, plan.error());
    request.remarks = nullptr;
  }
  if (variants.empty())
    return refusals.front().second;
  if (remarks)
    for (const auto &[architecture, error] : refusals)
      *remarks << request.source.name << ": remark: a variant of '"
               << request.kernel << "' is left out for " << architecture << ": "
               << llvm::StringRef(error.message)
                      .split('\n')
                      .first.rsplit("error: ")
                      .second
               << "\n";
  return variants;
}

static Result<std::vector<Variant>>
compileVariants(const LibraryRequest &library, CompileRequest request) {
  if (library.architecture.empty())
    return compileForAll(std::move(request), library.remarks);
  request.architecture = library.architecture;
  Result<Plan> plan = compileToPlan(request);
  if (!plan)
    return plan.error();
  return std::move(plan->variants);
}

static Result<Plan> compileKernel(const LibraryRequest &library,
                                  const Signature &signature) {
  NamedSizes exact = library.sizes;
  std::erase_if(exact, [&](const auto &size) {
    return !llvm::is_contained(signature.sizes, size.first);
  });
  Result<std::vector<Assumptions>> guards = guardsFor(signature, exact);
  if (!guards)
    return guards.error();

  Plan plan = {signature};
  for (const Assumptions &guard : *guards) {
    // The later variants miss fast paths by design.
    bool isFirst = plan.variants.empty();
    Result<std::vector<Variant>> variants = compileVariants(
        library, {.source = library.source,
                  .kernel = signature.name,
                  .assumptions = guard,
                  .remarks = isFirst ? library.remarks : nullptr});
    if (!variants)
      return makeError(variants.error().message,
                       isFirst ? ""
                               : "\nnote: a library also serves tensors of any "
                                 "alignment and strides");
    llvm::append_range(plan.variants, *variants);
  }
  return plan;
}

static Result<std::vector<Signature>>
chooseKernels(const LibraryRequest &request) {
  Result<ast::Program> program =
      parseProgram(request.source.name, request.source.text);
  if (!program)
    return program.error();
  std::vector<Signature> signatures;
  if (request.kernel.empty())
    for (const ast::Kernel &kernel : program->kernels)
      signatures.push_back(kernel.signature);
  if (signatures.empty()) {
    Result<const ast::Kernel *> kernel = findKernel(*program, request.kernel);
    if (!kernel)
      return kernel.error();
    signatures.push_back((*kernel)->signature);
  }
  return signatures;
}

Result<std::vector<Plan>>
heddle::compileLibrary(const LibraryRequest &request) {
  Result<std::vector<Signature>> signatures = chooseKernels(request);
  if (!signatures)
    return signatures.error();
  for (const std::string &size : llvm::make_first_range(request.sizes))
    if (llvm::none_of(*signatures, [&](const Signature &signature) {
          return llvm::is_contained(signature.sizes, size);
        }))
      return makeError("no kernel of the library has a size '", size, "'");

  std::vector<Plan> plans;
  for (const Signature &signature : *signatures) {
    Result<Plan> plan = compileKernel(request, signature);
    if (!plan)
      return plan.error();
    plans.push_back(std::move(*plan));
  }
  return plans;
}
