//===- heddle.hpp - Heddle's C++ API --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Owners for the objects of heddle.h, which says what each call does. It needs
// C++17, and gives errors as values.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_HEDDLE_HPP
#define HEDDLE_HEDDLE_HPP

#include "heddle.h"

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::api {

namespace detail {
struct Free {
  void operator()(heddle_error *error) const { heddle_error_free(error); }
  void operator()(heddle_kernel *kernel) const { heddle_kernel_free(kernel); }
  void operator()(heddle_program *program) const {
    heddle_program_free(program);
  }
};
} // namespace detail

/// Success (true), or the reason for a failure.
class [[nodiscard]] Status {
public:
  /// Takes over \p error, which is null for success.
  explicit Status(heddle_error *error = nullptr) : error(error) {}

  explicit operator bool() const { return !error; }
  /// Empty on success.
  const char *message() const { return heddle_error_message(error.get()); }

private:
  std::unique_ptr<heddle_error, detail::Free> error;
};

/// A Status with a value, which is empty after a failure.
template <typename T>
class [[nodiscard]] Result : public Status {
public:
  Result(heddle_error *error, T value)
      : Status(error), value(std::move(value)) {}

  T &operator*() { return value; }
  const T &operator*() const { return value; }
  T *operator->() { return &value; }
  const T *operator->() const { return &value; }

private:
  T value;
};

/// Elements that someone else owns. One made from braces lasts only to the end
/// of the statement.
template <typename T>
class List {
public:
  List() = default;
  List(const T *data, size_t size) : first(data), count(size) {}
  List(std::initializer_list<T> list) : List(list.begin(), list.size()) {}
  template <typename Range,
            typename = decltype(std::data(std::declval<const Range &>()))>
  List(const Range &range) : List(std::data(range), std::size(range)) {}

  const T *data() const { return first; }
  size_t size() const { return count; }

private:
  const T *first = nullptr;
  size_t count = 0;
};

/// Describes the caller's memory, and holds its shape and strides. It converts
/// to a heddle_tensor that is valid as long as it is.
class Tensor {
public:
  /// \p device is a GPU's ordinal or HEDDLE_HOST. Without \p strides, the
  /// tensor is dense and row-major.
  Tensor(const void *data, int device, heddle_type type,
         std::vector<int64_t> shape, std::vector<int64_t> strides = {})
      : data(const_cast<void *>(data)), device(device), type(type),
        shape(std::move(shape)), strides(std::move(strides)) {}

  /// \p value is read at each launch.
  static Tensor scalar(const void *value, heddle_type type) {
    return {value, HEDDLE_HOST, type, {}};
  }

  operator heddle_tensor() const {
    // A launch refuses a null shape, and so reads no stride that is not there.
    bool agree = strides.empty() || strides.size() == shape.size();
    return {data,
            device,
            type,
            static_cast<int32_t>(shape.size()),
            agree ? shape.data() : nullptr,
            strides.empty() ? nullptr : strides.data()};
  }

private:
  void *data;
  int device;
  heddle_type type;
  std::vector<int64_t> shape, strides;
};

class Kernel {
public:
  /// Takes over \p kernel.
  explicit Kernel(heddle_kernel *kernel = nullptr) : kernel(kernel) {}

  static Result<Kernel> fromPlan(const void *plan, size_t bytes) {
    heddle_kernel *kernel = nullptr;
    heddle_error *error = heddle_kernel_from_plan(plan, bytes, &kernel);
    return {error, Kernel(kernel)};
  }

  heddle_kernel *get() const { return kernel.get(); }
  const char *name() const { return heddle_kernel_name(get()); }
  size_t parameterCount() const { return heddle_kernel_parameter_count(get()); }
  const heddle_parameter *parameter(size_t number) const {
    return heddle_kernel_parameter(get(), number);
  }
  size_t variantCount() const { return heddle_kernel_variant_count(get()); }

  /// The shape of each result.
  Result<std::vector<std::vector<int64_t>>>
  resultShapes(List<heddle_tensor> inputs, List<heddle_size> sizes = {}) const {
    std::vector<std::vector<int64_t>> shapes;
    std::vector<int64_t> extents;
    for (size_t p = inputs.size(); p < parameterCount(); ++p)
      extents.resize(extents.size() + parameter(p)->rank);
    heddle_error *error =
        heddle_kernel_result_shapes(get(), inputs.data(), inputs.size(),
                                    sizes.data(), sizes.size(), extents.data());
    auto next = extents.begin();
    for (size_t p = inputs.size(); !error && p < parameterCount(); ++p) {
      shapes.emplace_back(next, next + parameter(p)->rank);
      next += parameter(p)->rank;
    }
    return {error, std::move(shapes)};
  }

  /// \p arguments are the inputs and then the results.
  Status launch(List<heddle_tensor> arguments, void *stream = nullptr,
                List<heddle_size> sizes = {}) const {
    return Status(heddle_kernel_launch(get(), arguments.data(),
                                       arguments.size(), sizes.data(),
                                       sizes.size(), stream));
  }

private:
  std::unique_ptr<heddle_kernel, detail::Free> kernel;
};

class Program {
public:
  /// Takes over \p program.
  explicit Program(heddle_program *program = nullptr) : program(program) {}

  static Result<Program> fromSource(std::string_view source,
                                    const char *name = nullptr) {
    heddle_program *program = nullptr;
    heddle_error *error = heddle_program_from_source(
        source.data(), source.size(), name, &program);
    return {error, Program(program)};
  }

  static Result<Program> fromFile(const std::string &path) {
    heddle_program *program = nullptr;
    heddle_error *error = heddle_program_from_file(path.c_str(), &program);
    return {error, Program(program)};
  }

  heddle_program *get() const { return program.get(); }
  size_t kernelCount() const { return heddle_program_kernel_count(get()); }
  const char *kernelName(size_t number) const {
    return heddle_program_kernel_name(get(), number);
  }

  /// \p name may be left out if there is one kernel.
  Result<Kernel> kernel(const char *name = nullptr) const {
    heddle_kernel *kernel = nullptr;
    heddle_error *error = heddle_program_kernel(get(), name, &kernel);
    return {error, Kernel(kernel)};
  }

private:
  std::unique_ptr<heddle_program, detail::Free> program;
};

inline Status synchronize() { return Status(heddle_synchronize()); }

} // namespace heddle::api

#endif // HEDDLE_HEDDLE_HPP
