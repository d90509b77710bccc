//===- Api.cpp - The C API for running kernels ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "GpuLauncher.h"
#include "HostLauncher.h"

#include <algorithm>

using namespace heddle;

// NOLINTBEGIN(readability-identifier-naming): these names are C's.

struct heddle_error {
  std::string message;
};

struct heddle_kernel {
  explicit heddle_kernel(std::unique_ptr<VariantSource> source)
      : variants(std::move(source)), onGpu(variants), onHost(variants) {
    for (const Parameter &parameter : variants.signature.parameters)
      parameters.push_back({parameter.name.c_str(),
                            static_cast<int32_t>(parameter.role),
                            static_cast<int32_t>(parameter.type),
                            static_cast<int32_t>(parameter.shape.size())});
  }

  Variants variants;
  GpuLauncher onGpu;
  HostLauncher onHost;
  std::vector<heddle_parameter> parameters;
};

heddle_kernel *heddle::createKernel(std::unique_ptr<VariantSource> source) {
  return new heddle_kernel(std::move(source));
}

heddle_error *heddle::createError(Error error) {
  return new heddle_error{std::move(error.message)};
}

const char *heddle_error_message(const heddle_error *error) {
  return error ? error->message.c_str() : "";
}

void heddle_error_free(heddle_error *error) { delete error; }

const char *heddle_version() { return HEDDLE_VERSION; }

void heddle_kernel_free(heddle_kernel *kernel) { delete kernel; }

const char *heddle_kernel_name(const heddle_kernel *kernel) {
  return kernel ? kernel->variants.signature.name.c_str() : nullptr;
}

size_t heddle_kernel_parameter_count(const heddle_kernel *kernel) {
  return kernel ? kernel->parameters.size() : 0;
}

const heddle_parameter *heddle_kernel_parameter(const heddle_kernel *kernel,
                                                size_t number) {
  return number < heddle_kernel_parameter_count(kernel)
             ? &kernel->parameters[number]
             : nullptr;
}

size_t heddle_kernel_variant_count(const heddle_kernel *kernel) {
  return kernel ? kernel->variants.count() : 0;
}

static Result<Arguments> gather(const heddle_kernel *kernel,
                                const heddle_tensor *tensors,
                                size_t tensorCount, const heddle_size *sizes,
                                size_t sizeCount) {
  if (!kernel)
    return makeError("the kernel is null");
  if (!tensors && tensorCount != 0)
    return makeError("the tensors are null, but their count is ", tensorCount);
  if (!sizes && sizeCount != 0)
    return makeError("the sizes are null, but their count is ", sizeCount);
  return Arguments{{tensors, tensorCount}, {sizes, sizeCount}};
}

heddle_error *heddle_kernel_result_shapes(const heddle_kernel *kernel,
                                          const heddle_tensor *inputs,
                                          size_t input_count,
                                          const heddle_size *sizes,
                                          size_t size_count, int64_t *extents) {
  return guarded([&]() -> Status {
    Result<Arguments> given =
        gather(kernel, inputs, input_count, sizes, size_count);
    if (!given)
      return given.error();
    auto found = findResultShapes(kernel->variants.signature, *given);
    if (!found)
      return found.error();
    if (!extents && !found->empty())
      return makeError("the extents are null, but the results have ",
                       found->size());
    std::ranges::copy(*found, extents);
    return {};
  });
}

heddle_error *heddle_kernel_launch(heddle_kernel *kernel,
                                   const heddle_tensor *arguments,
                                   size_t argument_count,
                                   const heddle_size *sizes, size_t size_count,
                                   void *stream) {
  return guarded([&]() -> Status {
    Result<Arguments> given =
        gather(kernel, arguments, argument_count, sizes, size_count);
    if (!given)
      return given.error();
    Result<int> device = checkArguments(kernel->variants.signature, *given);
    if (!device)
      return device.error();
    return *device == HEDDLE_HOST
               ? kernel->onHost.launch(*given)
               : kernel->onGpu.launch(*given, *device, stream);
  });
}

heddle_error *heddle_kernel_tune(heddle_kernel *kernel,
                                 const heddle_tensor *arguments,
                                 size_t argument_count,
                                 const heddle_size *sizes, size_t size_count,
                                 void *stream, double seconds,
                                 heddle_progress progress, void *user,
                                 const char **schedule) {
  return guarded([&]() -> Status {
    if (schedule)
      *schedule = nullptr;
    Result<Arguments> given =
        gather(kernel, arguments, argument_count, sizes, size_count);
    if (!given)
      return given.error();
    Result<int> device = checkArguments(kernel->variants.signature, *given);
    if (!device)
      return device.error();
    TuningOptions options{seconds, [&](const std::string &line) {
                            return !progress ||
                                   !progress(user, line.empty() ? nullptr
                                                                : line.c_str());
                          }};
    Result<std::string> winner =
        *device == HEDDLE_HOST
            ? kernel->onHost.tune(*given, options)
            : kernel->onGpu.tune(*given, *device, stream, options);
    if (!winner)
      return winner.error();
    kernel->onGpu.forget();
    static thread_local std::string text;
    text = std::move(*winner);
    if (schedule)
      *schedule = text.c_str();
    return {};
  });
}

heddle_error *heddle_synchronize() { return guarded(synchronizeContexts); }

// NOLINTEND(readability-identifier-naming)
