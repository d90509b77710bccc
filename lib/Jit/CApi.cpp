//===- CApi.cpp - The compiling half of the C API -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Frontend/Frontend.h"
#include "heddle/Jit/Jit.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace heddle;

struct heddle_program {
  ast::Program parsed;
};

static Status requireNonNull(const void *pointer, const char *name) {
  if (!pointer)
    return makeError("'", name, "' is null");
  return {};
}

/// Leaves null in \p output, which is what a failure gives.
template <typename T>
static Status clearOutput(T **output, const char *name) {
  if (output)
    *output = nullptr;
  return requireNonNull(static_cast<const void *>(output), name);
}

static Status openProgram(std::string_view name, std::string_view text,
                          heddle_program **program) {
  Result<ast::Program> parsed = parseProgram(name, text);
  if (!parsed)
    return parsed.error();
  *program = new heddle_program{std::move(*parsed)};
  return {};
}

heddle_error *heddle_program_from_source(const char *source, size_t bytes,
                                         const char *name,
                                         heddle_program **program) {
  return guarded([&]() -> Status {
    if (Status status = clearOutput(program, "program"); !status)
      return status;
    if (Status status = requireNonNull(source, "source"); !status)
      return status;
    return openProgram(name ? name : "<source>", {source, bytes}, program);
  });
}

heddle_error *heddle_program_from_file(const char *path,
                                       heddle_program **program) {
  return guarded([&]() -> Status {
    if (Status status = clearOutput(program, "program"); !status)
      return status;
    if (Status status = requireNonNull(path, "path"); !status)
      return status;
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return makeError("cannot read ", path, ": ", file.getError().message());
    return openProgram(path, (*file)->getBuffer(), program);
  });
}

void heddle_program_free(heddle_program *program) { delete program; }

size_t heddle_program_kernel_count(const heddle_program *program) {
  return program ? program->parsed.kernels.size() : 0;
}

const char *heddle_program_kernel_name(const heddle_program *program,
                                       size_t number) {
  return number < heddle_program_kernel_count(program)
             ? program->parsed.kernels[number].name.c_str()
             : nullptr;
}

heddle_error *heddle_program_kernel(const heddle_program *program,
                                    const char *name, heddle_kernel **kernel) {
  return guarded([&]() -> Status {
    if (Status status = clearOutput(kernel, "kernel"); !status)
      return status;
    if (Status status = requireNonNull(program, "program"); !status)
      return status;
    Result<const ast::Kernel *> found =
        findKernel(program->parsed, name ? name : "");
    if (!found)
      return found.error();
    Result<DiskCache> cache = DiskCache::fromEnvironment();
    if (!cache)
      return cache.error();
    *kernel =
        createKernel(createJit(program->parsed, **found, std::move(*cache),
                               TuningRecords::fromEnvironment()));
    return {};
  });
}
