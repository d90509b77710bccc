//===- Tools.h - NVIDIA's assembler and disassembler ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The tools are looked for on PATH, and then in CUDA_HOME, /usr/local/cuda and
// the toolkit that Heddle was built with.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SASS_TOOLS_H
#define HEDDLE_SASS_TOOLS_H

#include "heddle/Runtime/Error.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace heddle {

/// Runs ptxas, and gives the cubin. Its warnings go to \p log.
Result<std::string> assemble(llvm::StringRef ptx, llvm::StringRef architecture,
                             llvm::raw_ostream &log);

/// Runs nvdisasm, and gives the listing of the code. Its warnings go to \p log.
Result<std::string> disassemble(llvm::StringRef cubin, llvm::raw_ostream &log);

} // namespace heddle

#endif // HEDDLE_SASS_TOOLS_H
