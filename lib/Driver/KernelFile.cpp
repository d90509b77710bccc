//===- KernelFile.cpp - The kernel that a user names ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/KernelFile.h"

#include "heddle/Driver/Source.h"
#include "heddle/Frontend/Frontend.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace heddle;

Result<SourceText> heddle::readSource(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return makeError("cannot read ", path, ": ", buffer.getError().message());
  return SourceText{path == "-" ? "<stdin>" : path,
                    (*buffer)->getBuffer().str()};
}

static Result<Origin> findOrigin(const SourceText &file,
                                 const std::string &kernelName) {
  if (!KernelFile::isMlir(file.name))
    return Origin{file, kernelName};
  Result<Origin> origin = originOfMlir(file);
  if (origin && !kernelName.empty() && kernelName != origin->kernel)
    return makeError(file.name, " holds kernel '", origin->kernel, "', not '",
                     kernelName, "'");
  return origin;
}

Result<KernelFile> KernelFile::load(const std::string &path,
                                    const std::string &kernelName,
                                    llvm::StringRef selector) {
  Result<SourceText> file = readSource(path);
  if (!file)
    return file.error();
  KernelFile result;
  result.file = std::move(*file);

  Result<Origin> origin = findOrigin(result.file, kernelName);
  if (!origin)
    return origin.error();
  Result<ast::Program> program =
      parseProgram(origin->source.name, origin->source.text);
  if (!program)
    return program.error();
  result.parsed = std::make_unique<ast::Program>(std::move(*program));
  Result<const ast::Kernel *> kernel =
      findKernel(*result.parsed, origin->kernel);
  if (!kernel && kernelName.empty() && result.parsed->kernels.size() > 1)
    return makeError(kernel.error().message, ", with ", selector.str());
  if (!kernel)
    return kernel.error();
  result.chosen = *kernel;
  return result;
}

CompileRequest KernelFile::request(std::string architecture,
                                   Assumptions assumptions,
                                   llvm::raw_ostream *remarks) const {
  return {file,
          isMlir(file.name),
          chosen->name,
          std::move(architecture),
          std::move(assumptions),
          remarks};
}
