//===- Launch.cpp - The arguments of one call -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include "Scalars.h"

#include <cstring>

namespace heddle::python {

bool succeeded(heddle_error *error) {
  if (!error)
    return true;
  // A diagnostic may quote source that is not UTF-8, which %s tolerates.
  PyErr_Format(errorType, "%s", heddle_error_message(error));
  heddle_error_free(error);
  return false;
}

Kernel::Kernel(heddle_kernel *handle) : handle(handle, heddle_kernel_free) {
  while (const heddle_parameter *parameter =
             heddle_kernel_parameter(handle, parameters.size())) {
    parameters.push_back(*parameter);
    inputCount += parameter->role != HEDDLE_RESULT;
    totalRank += parameter->rank;
  }
}

Launch::Launch(const Kernel &kernel)
    : kernel(kernel), words(2 * kernel.totalRank + kernel.parameters.size()) {
  tensors.reserve(kernel.parameters.size());
  const int64_t *shape = words.data();
  for (const heddle_parameter &parameter : kernel.parameters) {
    tensors.push_back(
        {nullptr, HEDDLE_HOST, parameter.type, parameter.rank, shape, nullptr});
    shape += parameter.rank;
  }
}

bool Launch::setSizes(PyObject *dict) {
  if (dict == Py_None)
    return true;
  sizeItems = Object(PyDict_Check(dict) ? PyDict_Items(dict) : nullptr);
  if (!sizeItems) {
    PyErr_Format(errorType, "sizes must be a dict, but is %R", dict);
    return false;
  }
  for (Py_ssize_t i = 0; i < PyList_Size(sizeItems.get()); ++i) {
    PyObject *item = PyList_GetItem(sizeItems.get(), i);
    const char *name;
    long long value;
    if (!PyArg_ParseTuple(item, "sL", &name, &value)) {
      PyErr_Clear();
      PyErr_Format(errorType,
                   "sizes must map names to 64-bit integers, but has %R", item);
      return false;
    }
    sizes.push_back({name, value});
  }
  return true;
}

bool Launch::setScalar(size_t number, PyObject *value) {
  static constexpr const char *typeNames[] = {"f64",    "f32",    "f16", "bf16",
                                              "f8e4m3", "f8e5m2", "i64", "i32",
                                              "i8",     "u8",     "bool"};
  const heddle_parameter &parameter = kernel.parameters[number];
  std::optional<uint64_t> bits = scalarBits(value, parameter.type);
  if (!bits) {
    PyErr_Format(errorType, "'%s' must be a number that %s holds, but is %R",
                 parameter.name, typeNames[parameter.type], value);
    return false;
  }
  int64_t &slot = words[2 * kernel.totalRank + number];
  slot = static_cast<int64_t>(*bits);
  tensors[number].data = &slot;
  return true;
}

static bool readIntegers(PyObject *tuple, std::span<int64_t> integers) {
  if (PyTuple_Size(tuple) != std::ssize(integers)) {
    PyErr_Format(errorType, "expected %zu dimensions, but got %R",
                 integers.size(), tuple);
    return false;
  }
  for (Py_ssize_t i = 0; i < std::ssize(integers); ++i) {
    integers[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    if (integers[i] == -1 && PyErr_Occurred())
      return false;
  }
  return true;
}

bool Launch::setLayout(size_t number, PyObject *shape, PyObject *strides) {
  heddle_tensor &tensor = tensors[number];
  tensor.strides = tensor.shape + kernel.totalRank;
  return readIntegers(shape, writable(tensor.shape, tensor.rank)) &&
         readIntegers(strides, writable(tensor.strides, tensor.rank));
}

bool Launch::setMemory(size_t number, PyObject *address, int32_t device) {
  tensors[number].device = device;
  tensors[number].data = PyLong_AsVoidPtr(address);
  return tensors[number].data || !PyErr_Occurred();
}

bool Launch::inferResults() {
  if (kernel.inputCount == tensors.size())
    return true;
  int64_t *extents = writable(tensors[kernel.inputCount].shape, 0).data();
  return succeeded(heddle_kernel_result_shapes(
      kernel.handle.get(), tensors.data(), kernel.inputCount, sizes.data(),
      sizes.size(), extents));
}

Object Launch::shapeOf(size_t number) const {
  const heddle_tensor &tensor = tensors[number];
  Object shape(PyTuple_New(tensor.rank));
  for (int32_t i = 0; shape && i < tensor.rank; ++i) {
    PyObject *extent = PyLong_FromLongLong(tensor.shape[i]);
    if (!extent || PyTuple_SetItem(shape.get(), i, extent))
      return nullptr;
  }
  return shape;
}

bool Launch::run(void *stream) {
  return succeeded(withoutGil([&] {
    return heddle_kernel_launch(kernel.handle.get(), tensors.data(),
                                tensors.size(), sizes.data(), sizes.size(),
                                stream);
  }));
}

/// Leaves what a handler raises pending until the search has ended.
static int showProgress(void *, const char *line) {
  PyGILState_STATE state = PyGILState_Ensure();
  bool stops = PyErr_Occurred() || PyErr_CheckSignals() != 0;
  if (PyObject *file = PySys_GetObject("stderr");
      line && !stops && file && file != Py_None)
    stops = PyFile_WriteString(line, file) != 0 ||
            PyFile_WriteString("\n", file) != 0;
  PyGILState_Release(state);
  return stops;
}

Object Launch::tune(void *stream, double seconds) {
  const char *schedule = nullptr;
  heddle_error *error = withoutGil([&] {
    return heddle_kernel_tune(
        kernel.handle.get(), tensors.data(), tensors.size(), sizes.data(),
        sizes.size(), stream, seconds, showProgress, nullptr, &schedule);
  });
  if (PyErr_Occurred()) {
    heddle_error_free(error);
    return nullptr;
  }
  return Object(succeeded(error) ? PyUnicode_FromString(schedule) : nullptr);
}

} // namespace heddle::python
