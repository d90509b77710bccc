//===- Request.h - Imports the user's schedule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_SOURCETOEIN_REQUEST_H
#define HEDDLE_LIB_CONVERSION_SOURCETOEIN_REQUEST_H

#include "ExprImporter.h"

namespace heddle::import {

/// Sets the `request` and `directives` of \p kernel, and the `placement` of the
/// temporaries that it declares.
void importSchedule(const ast::Schedule &schedule, const ExprImporter &exprs,
                    ein::KernelOp kernel);

} // namespace heddle::import

#endif // HEDDLE_LIB_CONVERSION_SOURCETOEIN_REQUEST_H
