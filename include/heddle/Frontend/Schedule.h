//===- Schedule.h - A checked `schedule` item -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the user asked for. Names exist in the kernel, numbers are positive,
// and no directive repeats or contradicts another; whether the hardware can
// honour them is for the compiler to say.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_FRONTEND_SCHEDULE_H
#define HEDDLE_FRONTEND_SCHEDULE_H

#include "heddle/Frontend/Location.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::ast {

template <typename T>
struct Directive {
  T value;
  Location location;
};

struct Schedule {
  // In the order of the `ein` dialect's enums.
  enum class Mma : uint8_t { None, Wmma, Sync, Wgmma };
  enum class Copy : uint8_t { Registers, Async, Tma };
  enum class Arrangement : uint8_t { None, Dense, Pad, Swizzle };
  enum class Place : uint8_t { Store, Inline };

  /// One `i = 128`.
  struct Extent {
    std::string index;
    int64_t value = 0;
    Location location;
  };

  /// One tensor of a `shared` line. `shared A` is `Dense`, and `shared none`
  /// is `None` with an empty name.
  struct Staging {
    std::string tensor;
    Arrangement arrangement = Arrangement::Dense;
    /// Under `Pad`, in elements a row; 0 leaves it to the compiler.
    int64_t padding = 0;
    bool transposed = false;
    Location location;
  };

  /// One `let` of a `store` or `inline` line.
  struct Placement {
    std::string tensor;
    Place place = Place::Store;
    Location location;
  };

  Location location;
  /// What follows `for`, or empty.
  std::string architecture;

  std::vector<Extent> tile, registers, warps, split;
  std::vector<Staging> shared;
  std::vector<Placement> placements;
  std::optional<Directive<int64_t>> vector, prefetch, group, cluster, occupancy;
  std::optional<Directive<bool>> reorder, persist, stream, heuristic;
  std::optional<Directive<Mma>> mma;
  std::optional<Directive<Copy>> copy;
};

} // namespace heddle::ast

#endif // HEDDLE_FRONTEND_SCHEDULE_H
