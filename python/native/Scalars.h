//===- Scalars.h - Python numbers as elements -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_PYTHON_NATIVE_SCALARS_H
#define HEDDLE_PYTHON_NATIVE_SCALARS_H

#include "Object.h"

#include <cstdint>
#include <optional>

namespace heddle::python {

/// Rounds as a cast does, to a float \p type of at most 16 bits.
uint16_t narrowFloat(double value, int32_t type);

/// The bits of \p number as an element of \p type. Gives nothing, and raises
/// nothing, unless it is a Python int or float that the type can hold.
std::optional<uint64_t> scalarBits(PyObject *number, int32_t type);

} // namespace heddle::python

#endif // HEDDLE_PYTHON_NATIVE_SCALARS_H
