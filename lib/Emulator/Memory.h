//===- Memory.h - The emulated device's global memory ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An address is an allocation's number and then 40 bits of offset, so that no
// overrun reaches a neighbour. The highest numbers are the windows through
// which generic addresses see the other state spaces.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_MEMORY_H
#define HEDDLE_LIB_EMULATOR_MEMORY_H

#include "Syntax.h"

#include <cstdlib>
#include <memory>
#include <unordered_map>

namespace heddle::emu {

constexpr unsigned offsetBits = 40;

constexpr uint64_t windowOf(Space space) {
  bool isFlat = space == Space::Generic || space == Space::Global;
  return isFlat ? 0 : (uint64_t(0xFFFF00) + uint64_t(space)) << offsetBits;
}

/// The space that a generic \p address points into.
Space spaceOf(uint64_t address);

std::string hex(uint64_t value);

struct Allocation {
  using Bytes =
      std::unique_ptr<uint8_t,
                      decltype([](uint8_t *bytes) { std::free(bytes); })>;

  /// Zeroed; null if the host has no room.
  static std::unique_ptr<Allocation> create(uint64_t size);

  uint64_t size = 0;
  /// `written` has 1 for each byte of `data` that has been given a value.
  Bytes data, written;
};

class GlobalMemory {
public:
  /// Its address, if the host has room.
  std::optional<uint64_t> allocate(uint64_t size);
  void release(uint64_t address);

  /// Null if \p address is in no allocation's range of numbers.
  Allocation *find(uint64_t address) const;

private:
  std::unordered_map<uint64_t, std::unique_ptr<Allocation>> allocations;
  uint64_t nextNumber = (moduleDataAddress >> offsetBits) + 1;
};

/// Splits \p address into its allocation's number and a signed offset.
inline std::pair<uint64_t, int64_t> splitAddress(uint64_t address) {
  uint64_t number = (address + (uint64_t(1) << (offsetBits - 1))) >> offsetBits;
  return {number, int64_t(address - (number << offsetBits))};
}

/// The bytes at \p offset, or why they are not all inside \p allocation, which
/// may be null.
Result<uint8_t *> locate(Allocation *allocation, int64_t offset,
                         uint64_t bytes);

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_MEMORY_H
