//===- heddle.h - Heddle's C API ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every function may be called from any thread. One that can fail returns null
// on success, and otherwise an error that the caller frees. None exits, aborts
// or throws.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_HEDDLE_H
#define HEDDLE_HEDDLE_H

// NOLINTBEGIN(readability-identifier-naming, modernize-*): this is C.

#include <stddef.h>
#include <stdint.h>

#define HEDDLE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Running kernels: in libheddle, and in the small libheddle_runtime
//===----------------------------------------------------------------------===//

typedef struct heddle_error heddle_error;

/// Valid until the error is freed.
HEDDLE_API const char *heddle_error_message(const heddle_error *error);
HEDDLE_API void heddle_error_free(heddle_error *error);

/// Such as "0.1.0".
HEDDLE_API const char *heddle_version(void);

typedef enum heddle_type {
  HEDDLE_F64,
  HEDDLE_F32,
  HEDDLE_F16,
  HEDDLE_BF16,
  HEDDLE_F8E4M3,
  HEDDLE_F8E5M2,
  HEDDLE_I64,
  HEDDLE_I32,
  HEDDLE_I8,
  HEDDLE_U8,
  HEDDLE_BOOL
} heddle_type;

/// The `device` of a tensor in the host's memory.
#define HEDDLE_HOST (-1)

/// Memory that the caller owns. A scalar is a host tensor of rank 0.
typedef struct heddle_tensor {
  void *data;
  /// A CUDA device's ordinal, or HEDDLE_HOST.
  int32_t device;
  /// A heddle_type.
  int32_t type;
  int32_t rank;
  const int64_t *shape;
  /// In elements; null for dense row-major.
  const int64_t *strides;
} heddle_tensor;

/// A size that no input decides.
typedef struct heddle_size {
  const char *name;
  int64_t value;
} heddle_size;

typedef enum heddle_role {
  HEDDLE_INPUT,
  HEDDLE_SCALAR,
  HEDDLE_INOUT,
  HEDDLE_RESULT
} heddle_role;

typedef struct heddle_parameter {
  const char *name;
  /// A heddle_role and a heddle_type.
  int32_t role, type;
  int32_t rank;
} heddle_parameter;

typedef struct heddle_kernel heddle_kernel;

HEDDLE_API void heddle_kernel_free(heddle_kernel *kernel);
/// What these give is valid as long as the kernel. Parameters are the inputs
/// and then the results; one past the last is null.
HEDDLE_API const char *heddle_kernel_name(const heddle_kernel *kernel);
HEDDLE_API size_t heddle_kernel_parameter_count(const heddle_kernel *kernel);
HEDDLE_API const heddle_parameter *
heddle_kernel_parameter(const heddle_kernel *kernel, size_t number);
/// The variants that have been compiled or loaded so far.
HEDDLE_API size_t heddle_kernel_variant_count(const heddle_kernel *kernel);

/// Writes the extents of all the results, one after another, to \p extents. Of
/// \p inputs, which are all but the results, only the shapes are read.
HEDDLE_API heddle_error *
heddle_kernel_result_shapes(const heddle_kernel *kernel,
                            const heddle_tensor *inputs, size_t input_count,
                            const heddle_size *sizes, size_t size_count,
                            int64_t *extents);

/// Checks the \p arguments, one for each parameter, and runs the kernel.
///
/// Tensors on a GPU are used in place, and the work is queued on \p stream, a
/// `CUstream` or null. The context is the thread's current one if that is on
/// their device, else the device's primary one. Nothing waits for the GPU, and
/// the launch can be captured in a graph.
///
/// Tensors on the host are copied to the first GPU and back, or given to the
/// emulator if there is none, and the results are there on return.
HEDDLE_API heddle_error *heddle_kernel_launch(heddle_kernel *kernel,
                                              const heddle_tensor *arguments,
                                              size_t argument_count,
                                              const heddle_size *sizes,
                                              size_t size_count, void *stream);

/// Waits for every context that a kernel has been launched in, and then gives
/// any pending subscript error, once.
HEDDLE_API heddle_error *heddle_synchronize(void);

/// Opens a kernel that `heddle compile --emit lib` has written.
HEDDLE_API heddle_error *heddle_kernel_from_plan(const void *plan, size_t bytes,
                                                 heddle_kernel **kernel);

//===----------------------------------------------------------------------===//
// Compiling: in libheddle only
//===----------------------------------------------------------------------===//

typedef struct heddle_program heddle_program;

/// Parses and checks a program; code is made when a launch first needs it.
/// \p name stands for the file in diagnostics, and may be null.
HEDDLE_API heddle_error *heddle_program_from_source(const char *source,
                                                    size_t bytes,
                                                    const char *name,
                                                    heddle_program **program);
HEDDLE_API heddle_error *heddle_program_from_file(const char *path,
                                                  heddle_program **program);
HEDDLE_API void heddle_program_free(heddle_program *program);

HEDDLE_API size_t heddle_program_kernel_count(const heddle_program *program);
/// Valid as long as the program; null past the last.
HEDDLE_API const char *heddle_program_kernel_name(const heddle_program *program,
                                                  size_t number);
/// \p name may be null if there is one kernel. The kernel is the caller's to
/// free, and may outlive the program.
HEDDLE_API heddle_error *heddle_program_kernel(const heddle_program *program,
                                               const char *name,
                                               heddle_kernel **kernel);

/// Is called often while tuning, on the caller's thread. \p line is news for
/// the user, or null. To return non-zero ends the search with the best so far.
typedef int (*heddle_progress)(void *user, const char *line);

/// Searches for about \p seconds for the fastest schedule of a launch with
/// these arguments, none of which it writes. Launches of their class then use
/// the winner, in this process and in later ones. It waits for \p stream, which
/// must not be capturing. A kernel that was compiled ahead of time is refused.
///
/// \p progress may be null. So may \p schedule, which otherwise gets the winner
/// as a `schedule` block, valid until this thread tunes again.
HEDDLE_API heddle_error *
heddle_kernel_tune(heddle_kernel *kernel, const heddle_tensor *arguments,
                   size_t argument_count, const heddle_size *sizes,
                   size_t size_count, void *stream, double seconds,
                   heddle_progress progress, void *user, const char **schedule);

#ifdef __cplusplus
}
#endif

// NOLINTEND(readability-identifier-naming, modernize-*)

#endif // HEDDLE_HEDDLE_H
