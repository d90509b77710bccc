//===- KernelFile.h - The kernel that a user names ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_KERNELFILE_H
#define HEDDLE_DRIVER_KERNELFILE_H

#include "heddle/Compiler/Compiler.h"
#include "heddle/Frontend/AST.h"

namespace heddle {

/// One kernel of a `.hed` file, or the kernel that a `.mlir` file came from.
class KernelFile {
public:
  /// \p kernelName may be empty if there is only one. If there are several, the
  /// error says to choose with \p selector.
  static Result<KernelFile> load(const std::string &path,
                                 const std::string &kernelName,
                                 llvm::StringRef selector = "--kernel NAME");

  static bool isMlir(llvm::StringRef path) { return path.ends_with(".mlir"); }

  /// As it was read, so MLIR for a `.mlir` file.
  const SourceText &text() const { return file; }
  const ast::Program &program() const { return *parsed; }
  const ast::Kernel &kernel() const { return *chosen; }
  const Signature &signature() const { return chosen->signature; }

  CompileRequest request(std::string architecture, Assumptions assumptions,
                         llvm::raw_ostream *remarks) const;

private:
  SourceText file;
  std::unique_ptr<ast::Program> parsed;
  const ast::Kernel *chosen = nullptr;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_KERNELFILE_H
