//===- TensorMap.h - The emulator's descriptor for TMA --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_TENSORMAP_H
#define HEDDLE_LIB_EMULATOR_TENSORMAP_H

#include "heddle/Runtime/Device.h"

namespace heddle::emu {

/// The hardware's own format is not published, and need not be copied.
struct TensorDescriptor {
  static constexpr uint32_t validTag = 0x7E450D35;
  static constexpr unsigned maxRank = 5;

  /// Refuses what the driver refuses.
  static Result<TensorDescriptor> encode(const TensorMapSource &source);

  uint32_t tag = validTag;
  uint32_t rank = 0, swizzleBytes = 0;
  std::array<uint32_t, maxRank> box = {};
  uint64_t address = 0;
  /// The innermost stride is the size of an element.
  std::array<uint64_t, maxRank> extents = {}, byteStrides = {};
};
static_assert(sizeof(TensorDescriptor) <= sizeof(LaunchValue::bytes));

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_TENSORMAP_H
