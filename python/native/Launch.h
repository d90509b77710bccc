//===- Launch.h - The arguments of one call -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_PYTHON_NATIVE_LAUNCH_H
#define HEDDLE_PYTHON_NATIVE_LAUNCH_H

#include "Object.h"

#include "heddle/heddle.h"

#include <span>
#include <vector>

namespace heddle::python {

/// `heddle.Error`.
inline PyObject *errorType;

/// Raises and frees \p error, if there is one.
bool succeeded(heddle_error *error);

struct Kernel {
  explicit Kernel(heddle_kernel *handle);

  std::unique_ptr<heddle_kernel, decltype(&heddle_kernel_free)> handle;
  /// The inputs, and then the results.
  std::vector<heddle_parameter> parameters;
  size_t inputCount = 0, totalRank = 0;
};

/// Gathers what the C API wants. Each `bool` is false after raising.
class Launch {
public:
  explicit Launch(const Kernel &kernel);

  /// From a dict, or None.
  bool setSizes(PyObject *dict);
  bool setScalar(size_t number, PyObject *value);
  /// From tuples with the parameter's rank.
  bool setLayout(size_t number, PyObject *shape, PyObject *strides);
  bool setMemory(size_t number, PyObject *address, int32_t device);

  /// Makes the results dense, with the shapes that the inputs and sizes imply.
  bool inferResults();
  Object shapeOf(size_t number) const;

  bool run(void *stream);
  /// Gives the winner's text. What a signal's handler raises ends the search.
  Object tune(void *stream, double seconds);

private:
  std::span<int64_t> writable(const int64_t *start, size_t count) {
    return {words.data() + (start - words.data()), count};
  }

  const Kernel &kernel;
  std::vector<heddle_tensor> tensors;
  /// All the shapes in order, then all the strides, then a slot for each
  /// parameter's value as a scalar.
  std::vector<int64_t> words;
  std::vector<heddle_size> sizes;
  /// Keeps the sizes' names alive while other threads run.
  Object sizeItems;
};

} // namespace heddle::python

#endif // HEDDLE_PYTHON_NATIVE_LAUNCH_H
