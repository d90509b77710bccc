//===- Statements.h - Imports statements ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_SOURCETOEIN_STATEMENTS_H
#define HEDDLE_LIB_CONVERSION_SOURCETOEIN_STATEMENTS_H

#include "ExprImporter.h"

namespace heddle::import {

/// Builds the stages of \p kernel, whose sizes and tensors \p exprs knows.
void importStatements(ScalarBuilder &b, ExprImporter &exprs,
                      const ast::Kernel &kernel);

} // namespace heddle::import

#endif // HEDDLE_LIB_CONVERSION_SOURCETOEIN_STATEMENTS_H
