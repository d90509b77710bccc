//===- Source.h - Reading a program's text --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_SOURCE_H
#define HEDDLE_DRIVER_SOURCE_H

#include "heddle/Compiler/Compiler.h"

namespace heddle {

/// "-" is the standard input.
Result<SourceText> readSource(const std::string &path);

} // namespace heddle

#endif // HEDDLE_DRIVER_SOURCE_H
