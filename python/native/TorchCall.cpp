//===- TorchCall.cpp - PyTorch calls without Python frames ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TorchCall.h"

namespace heddle::python {
namespace {

PyObject *intern(const char *text) { return PyUnicode_InternFromString(text); }

// A call reads about twenty of these, so each is looked up only once.
struct Method {
  Method(PyObject *type, const char *name)
      : descriptor(PyObject_GetAttrString(type, name)) {}
  Object operator()(PyObject *self) const {
    return Object(PyObject_CallFunctionObjArgs(descriptor, self, nullptr));
  }

  PyObject *descriptor;
};

struct Property {
  Property(PyObject *type, const char *name)
      : descriptor(PyObject_GetAttrString(type, name)) {
    if (descriptor)
      get = reinterpret_cast<descrgetfunc>(
          PyType_GetSlot(Py_TYPE(descriptor), Py_tp_descr_get));
  }
  Object operator()(PyObject *self) const {
    return Object(get(descriptor, self, nullptr));
  }

  PyObject *descriptor;
  descrgetfunc get = nullptr;
};

/// Lives as long as the process.
struct Torch {
  PyObject *tensorType, *parameterType;
  /// A tuple, by heddle_type.
  PyObject *dtypes;
  PyObject *currentStream, *incrementVersion;

  Property dtype{tensorType, "dtype"}, isCpu{tensorType, "is_cpu"},
      isCuda{tensorType, "is_cuda"}, requiresGrad{tensorType, "requires_grad"},
      shape{tensorType, "shape"};
  Method dataPtr{tensorType, "data_ptr"}, getDevice{tensorType, "get_device"},
      isNeg{tensorType, "is_neg"}, stride{tensorType, "stride"};
  PyObject *newEmpty = intern("new_empty"), *out = intern("out"),
           *sizes = intern("sizes");
};

const Torch *torch;

class TorchCall {
public:
  explicit TorchCall(const Kernel &kernel) : kernel(kernel), launch(kernel) {}

  /// False, perhaps with an exception set, if the call is not for this path.
  bool bind(PyObject *positional, PyObject *named);
  Object run();

private:
  size_t resultCount() const {
    return kernel.parameters.size() - kernel.inputCount;
  }
  PyObject *dtypeOf(size_t number) const {
    return PyTuple_GetItem(torch->dtypes, kernel.parameters[number].type);
  }

  bool bindArgument(size_t number, PyObject *value);
  bool bindDevice(PyObject *tensor);
  bool bindMemory(size_t number, PyObject *tensor);
  bool bindOut();
  Object allocate(size_t number);
  Object allocateResults();
  std::optional<void *> currentStream() const;

  const Kernel &kernel;
  Launch launch;
  PyObject *out = nullptr;
  /// The first tensor, which results are allocated beside.
  PyObject *first = nullptr, *firstDtype = nullptr;
  int32_t device = HEDDLE_HOST;
  /// The caller's tensors that the kernel writes.
  std::vector<PyObject *> written;
};

bool TorchCall::bind(PyObject *positional, PyObject *named) {
  size_t given = PyTuple_Size(positional);
  if (given > kernel.inputCount)
    return false;
  Py_ssize_t unused = named ? PyDict_Size(named) : 0;
  auto take = [&](PyObject *name) {
    PyObject *value = unused ? PyDict_GetItem(named, name) : nullptr;
    unused -= value != nullptr;
    return value == Py_None ? nullptr : value;
  };

  out = take(torch->out);
  PyObject *sizes = take(torch->sizes);
  for (size_t number = 0; number < kernel.inputCount; ++number) {
    PyObject *value = nullptr;
    if (number < given)
      value = PyTuple_GetItem(positional, static_cast<Py_ssize_t>(number));
    else if (Object name{intern(kernel.parameters[number].name)};
             name && name.get() != torch->out && name.get() != torch->sizes &&
             PyUnicode_CompareWithASCIIString(name.get(), "stream"))
      value = take(name.get());
    if (!value || !bindArgument(number, value))
      return false;
  }
  return !unused && (!sizes || launch.setSizes(sizes)) && (!out || bindOut()) &&
         first;
}

bool TorchCall::bindArgument(size_t number, PyObject *value) {
  int32_t role = kernel.parameters[number].role;
  if (role == HEDDLE_SCALAR)
    return launch.setScalar(number, value);

  auto *type = reinterpret_cast<PyObject *>(Py_TYPE(value));
  if ((type != torch->tensorType && type != torch->parameterType) ||
      torch->dtype(value).get() != dtypeOf(number) ||
      torch->isNeg(value).get() != Py_False || !bindDevice(value))
    return false;
  if (!first) {
    first = value;
    firstDtype = dtypeOf(number);
  }
  if (role != HEDDLE_INPUT) {
    if (torch->requiresGrad(value).get() != Py_False)
      return false;
    written.push_back(value);
  }
  Object shape = torch->shape(value);
  Object strides = shape ? torch->stride(value) : nullptr;
  return strides && launch.setLayout(number, shape.get(), strides.get()) &&
         bindMemory(number, value);
}

bool TorchCall::bindDevice(PyObject *tensor) {
  Object ordinal = torch->getDevice(tensor);
  if (!ordinal)
    return false;
  auto found = static_cast<int32_t>(PyLong_AsLong(ordinal.get()));
  if (first && found != device)
    return false;
  device = found;
  return (device == HEDDLE_HOST ? torch->isCpu : torch->isCuda)(tensor).get() ==
         Py_True;
}

bool TorchCall::bindMemory(size_t number, PyObject *tensor) {
  Object address = torch->dataPtr(tensor);
  return address && launch.setMemory(number, address.get(), device);
}

bool TorchCall::bindOut() {
  if (resultCount() == 1)
    return bindArgument(kernel.inputCount, out);
  if (!PyTuple_CheckExact(out) || resultCount() == 0 ||
      static_cast<size_t>(PyTuple_Size(out)) != resultCount())
    return false;
  for (Py_ssize_t i = 0; i < PyTuple_Size(out); ++i)
    if (!bindArgument(kernel.inputCount + i, PyTuple_GetItem(out, i)))
      return false;
  return true;
}

Object TorchCall::allocate(size_t number) {
  Object shape = launch.shapeOf(number);
  if (!shape)
    return nullptr;
  Object tensor;
  if (dtypeOf(number) == firstDtype) {
    tensor.reset(PyObject_CallMethodObjArgs(first, torch->newEmpty, shape.get(),
                                            nullptr));
  } else if (Object method = attribute(first, torch->newEmpty)) {
    Object positional(PyTuple_Pack(1, shape.get()));
    Object named(Py_BuildValue("{sO}", "dtype", dtypeOf(number)));
    if (positional && named)
      tensor.reset(PyObject_Call(method.get(), positional.get(), named.get()));
  }
  return tensor && bindMemory(number, tensor.get()) ? std::move(tensor)
                                                    : nullptr;
}

Object TorchCall::allocateResults() {
  if (resultCount() == 0)
    return share(Py_None);
  if (!launch.inferResults())
    return nullptr;
  if (resultCount() == 1)
    return allocate(kernel.inputCount);
  auto count = static_cast<Py_ssize_t>(resultCount());
  Object results(PyTuple_New(count));
  for (Py_ssize_t i = 0; results && i < count; ++i) {
    Object result = allocate(kernel.inputCount + i);
    if (!result || PyTuple_SetItem(results.get(), i, result.release()))
      return nullptr;
  }
  return results;
}

std::optional<void *> TorchCall::currentStream() const {
  if (device == HEDDLE_HOST)
    return nullptr;
  Object handle(PyObject_CallFunction(torch->currentStream, "i", device));
  if (!handle)
    return std::nullopt;
  return PyLong_AsVoidPtr(handle.get());
}

Object TorchCall::run() {
  Object results = out ? share(out) : allocateResults();
  std::optional<void *> stream = results ? currentStream() : std::nullopt;
  if (!stream || !launch.run(*stream))
    return nullptr;
  // Autograd must learn that a tensor it saved has changed.
  for (PyObject *tensor : written)
    if (!Object(
            PyObject_CallFunction(torch->incrementVersion, "((O))", tensor)))
      return nullptr;
  return results;
}

} // namespace

PyObject *enableTorch(PyObject *, PyObject *arguments) {
  PyObject *tensorType, *parameterType, *dtypes, *currentStream,
      *incrementVersion;
  if (!PyArg_ParseTuple(arguments, "OOO!OO", &tensorType, &parameterType,
                        &PyTuple_Type, &dtypes, &currentStream,
                        &incrementVersion))
    return nullptr;
  std::unique_ptr<Torch> pieces(new Torch{tensorType, parameterType, dtypes,
                                          currentStream, incrementVersion});
  if (PyErr_Occurred())
    return nullptr;
  Py_IncRef(arguments);
  torch = pieces.release();
  return Py_NewRef(Py_None);
}

std::optional<Object> tryTorchCall(const Kernel &kernel, PyObject *positional,
                                   PyObject *named) {
  if (!torch)
    return std::nullopt;
  TorchCall call(kernel);
  if (call.bind(positional, named))
    return call.run();
  PyErr_Clear();
  return std::nullopt;
}

} // namespace heddle::python
