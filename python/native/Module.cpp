//===- Module.cpp - The extension heddle._native --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// python/heddle/_native.pyi describes what Python sees.
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"
#include "TorchCall.h"

#include <cstring>

using namespace heddle::python;

namespace {

struct KernelObject {
  PyObject base;
  Kernel *kernel;
};

PyObject *kernelType;

Kernel *&kernelOf(PyObject *self) {
  return reinterpret_cast<KernelObject *>(self)->kernel;
}

PyObject *noneIf(bool success) {
  return success ? Py_NewRef(Py_None) : nullptr;
}

/// A list of what \p item gives for each number from \p begin up to \p end.
template <typename Item>
PyObject *listOf(size_t begin, size_t end, Item item) {
  Object list(PyList_New(0));
  for (size_t number = begin; list && number < end; ++number) {
    Object value = item(number);
    if (!value || PyList_Append(list.get(), value.get()))
      return nullptr;
  }
  return list.release();
}

void destroyKernel(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  delete kernelOf(self);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(self);
  Py_DecRef(reinterpret_cast<PyObject *>(type));
}

PyObject *callKernel(PyObject *self, PyObject *positional, PyObject *named) {
  if (std::optional<Object> results =
          tryTorchCall(*kernelOf(self), positional, named))
    return results->release();
  Object general(PyObject_GetAttrString(self, "_call"));
  return general ? PyObject_Call(general.get(), positional, named) : nullptr;
}

PyObject *signature(PyObject *self, PyObject *) {
  const Kernel &kernel = *kernelOf(self);
  PyObject *parameters =
      listOf(0, kernel.parameters.size(), [&](size_t number) {
        auto [name, role, type, rank] = kernel.parameters[number];
        return Object(Py_BuildValue("siii", name, role, type, rank));
      });
  return Py_BuildValue("sN", heddle_kernel_name(kernel.handle.get()),
                       parameters);
}

PyObject *variantCount(PyObject *self, PyObject *) {
  return PyLong_FromSize_t(withoutGil([&] {
    return heddle_kernel_variant_count(kernelOf(self)->handle.get());
  }));
}

/// Binds the first \p count parameters to a list of numbers and views.
bool bindViews(Launch &launch, const Kernel &kernel, PyObject *views,
               size_t count) {
  for (size_t number = 0; number < count; ++number) {
    PyObject *view = PyList_GetItem(views, static_cast<Py_ssize_t>(number));
    if (!view)
      return false;
    PyObject *address, *shape, *strides;
    int device;
    bool bound = kernel.parameters[number].role == HEDDLE_SCALAR
                     ? launch.setScalar(number, view)
                     : PyArg_ParseTuple(view, "OiOO", &address, &device, &shape,
                                        &strides) &&
                           launch.setMemory(number, address, device) &&
                           launch.setLayout(number, shape, strides);
    if (!bound)
      return false;
  }
  return true;
}

PyObject *resultShapes(PyObject *self, PyObject *arguments) {
  const Kernel &kernel = *kernelOf(self);
  Launch launch(kernel);
  PyObject *views, *sizes;
  if (!PyArg_ParseTuple(arguments, "OO", &views, &sizes) ||
      !bindViews(launch, kernel, views, kernel.inputCount) ||
      !launch.setSizes(sizes) || !launch.inferResults())
    return nullptr;
  return listOf(kernel.inputCount, kernel.parameters.size(),
                [&](size_t number) { return launch.shapeOf(number); });
}

PyObject *launchKernel(PyObject *self, PyObject *arguments) {
  const Kernel &kernel = *kernelOf(self);
  Launch launch(kernel);
  PyObject *views, *sizes;
  unsigned long long stream;
  return noneIf(PyArg_ParseTuple(arguments, "OOK", &views, &sizes, &stream) &&
                bindViews(launch, kernel, views, kernel.parameters.size()) &&
                launch.setSizes(sizes) &&
                launch.run(reinterpret_cast<void *>(stream)));
}

PyObject *tuneKernel(PyObject *self, PyObject *arguments) {
  const Kernel &kernel = *kernelOf(self);
  Launch launch(kernel);
  PyObject *views, *sizes;
  unsigned long long stream;
  double seconds;
  if (!PyArg_ParseTuple(arguments, "OOKd", &views, &sizes, &stream, &seconds) ||
      !bindViews(launch, kernel, views, kernel.parameters.size()) ||
      !launch.setSizes(sizes))
    return nullptr;
  return launch.tune(reinterpret_cast<void *>(stream), seconds).release();
}

Object openKernel(PyTypeObject *type, const heddle_program *program,
                  size_t number) {
  heddle_kernel *handle = nullptr;
  if (!succeeded(withoutGil([&] {
        return heddle_program_kernel(
            program, heddle_program_kernel_name(program, number), &handle);
      })))
    return nullptr;
  auto kernel = std::make_unique<Kernel>(handle);
  Object object(PyType_GenericAlloc(type, 0));
  if (object)
    kernelOf(object.get()) = kernel.release();
  return object;
}

PyObject *openKernels(PyObject *type, PyObject *arguments) {
  const char *name, *source;
  Py_ssize_t bytes;
  if (!PyArg_ParseTuple(arguments, "yz#", &name, &source, &bytes))
    return nullptr;
  heddle_program *program = nullptr;
  if (!succeeded(withoutGil([&] {
        return source
                   ? heddle_program_from_source(source, bytes, name, &program)
                   : heddle_program_from_file(name, &program);
      })))
    return nullptr;
  PyObject *kernels =
      listOf(0, heddle_program_kernel_count(program), [&](size_t number) {
        return openKernel(reinterpret_cast<PyTypeObject *>(type), program,
                          number);
      });
  heddle_program_free(program);
  return kernels;
}

PyObject *synchronize(PyObject *, PyObject *) {
  return noneIf(succeeded(withoutGil(heddle_synchronize)));
}

PyObject *narrow(PyObject *, PyObject *arguments) {
  const char *doubles;
  Py_ssize_t bytes;
  int type;
  if (!PyArg_ParseTuple(arguments, "y#i", &doubles, &bytes, &type))
    return nullptr;
  std::vector<uint16_t> codes(bytes / sizeof(double));
  for (size_t i = 0; i < codes.size(); ++i) {
    double value;
    std::memcpy(&value, doubles + i * sizeof value, sizeof value);
    codes[i] = narrowFloat(value, type);
  }
  return PyBytes_FromStringAndSize(reinterpret_cast<const char *>(codes.data()),
                                   2 * std::ssize(codes));
}

PyMethodDef kernelMethods[] = {
    {"_open", openKernels, METH_VARARGS | METH_CLASS},
    {"_signature", signature, METH_NOARGS},
    {"_variant_count", variantCount, METH_NOARGS},
    {"_result_shapes", resultShapes, METH_VARARGS},
    {"_launch", launchKernel, METH_VARARGS},
    {"_tune", tuneKernel, METH_VARARGS},
    {}};

PyType_Slot kernelSlots[] = {
    {Py_tp_dealloc, reinterpret_cast<void *>(destroyKernel)},
    {Py_tp_call, reinterpret_cast<void *>(callKernel)},
    {Py_tp_methods, kernelMethods},
    {}};

PyType_Spec kernelSpec = {"heddle._native.Kernel", sizeof(KernelObject), 0,
                          Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                              Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          kernelSlots};

PyMethodDef functions[] = {
    {"synchronize", synchronize, METH_NOARGS,
     "Waits for all kernels, and raises a pending subscript error."},
    {"narrow", narrow, METH_VARARGS},
    {"enable_torch", enableTorch, METH_VARARGS},
    {}};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "heddle._native", nullptr, -1,
                          functions};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native() {
  Object extension(PyModule_Create(&definition));
  errorType = PyErr_NewExceptionWithDoc(
      "heddle.Error",
      "A fault in a program, in a call's arguments, or on the device.", nullptr,
      nullptr);
  kernelType = PyType_FromSpec(&kernelSpec);
  if (!extension ||
      PyModule_AddObjectRef(extension.get(), "Error", errorType) ||
      PyModule_AddObjectRef(extension.get(), "Kernel", kernelType) ||
      PyModule_AddStringConstant(extension.get(), "version", heddle_version()))
    return nullptr;
  return extension.release();
}
