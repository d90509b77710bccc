//===- TorchCall.h - Calls on PyTorch tensors, without Python frames ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_PYTHON_NATIVE_TORCHCALL_H
#define HEDDLE_PYTHON_NATIVE_TORCHCALL_H

#include "Launch.h"

#include <optional>

namespace heddle::python {

/// `_native.enable_torch`, which hands over the pieces of PyTorch that we use.
PyObject *enableTorch(PyObject *module, PyObject *arguments);

/// Makes a call whose arguments are ordinary, valid PyTorch tensors; the result
/// is null if that raised. Any other call gives nothing and has no effect: the
/// Python code takes it, and explains what is wrong with it.
std::optional<Object> tryTorchCall(const Kernel &kernel, PyObject *positional,
                                   PyObject *named);

} // namespace heddle::python

#endif // HEDDLE_PYTHON_NATIVE_TORCHCALL_H
