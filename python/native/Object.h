//===- Object.h - Owned references to Python objects ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_PYTHON_NATIVE_OBJECT_H
#define HEDDLE_PYTHON_NATIVE_OBJECT_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <memory>

namespace heddle::python {

struct DropReference {
  void operator()(PyObject *object) const { Py_DecRef(object); }
};

/// Null after a call that raised.
using Object = std::unique_ptr<PyObject, DropReference>;

inline Object share(PyObject *object) { return Object(Py_NewRef(object)); }

inline Object attribute(PyObject *object, PyObject *name) {
  return Object(PyObject_GetAttr(object, name));
}

/// Lets other Python threads run while \p body does.
template <typename Body>
auto withoutGil(Body body) {
  PyThreadState *state = PyEval_SaveThread();
  auto result = body();
  PyEval_RestoreThread(state);
  return result;
}

} // namespace heddle::python

#endif // HEDDLE_PYTHON_NATIVE_OBJECT_H
