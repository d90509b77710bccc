//===- Memory.cpp - The emulated device's global memory -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include <charconv>

using namespace heddle;
using namespace heddle::emu;

Space emu::spaceOf(uint64_t address) {
  for (Space space : {Space::Shared, Space::Local, Space::Param, Space::Const})
    if (address >> offsetBits == windowOf(space) >> offsetBits)
      return space;
  return Space::Global;
}

std::string emu::hex(uint64_t value) {
  char digits[16];
  return "0x" +
         std::string(digits,
                     std::to_chars(digits, std::end(digits), value, 16).ptr);
}

std::unique_ptr<Allocation> Allocation::create(uint64_t size) {
  // Untouched pages of calloc cost nothing.
  auto zeros = [&] {
    return Bytes(static_cast<uint8_t *>(std::calloc(size + 1, 1)));
  };
  auto allocation = std::make_unique<Allocation>();
  allocation->size = size;
  allocation->data = zeros();
  allocation->written = zeros();
  return allocation->data && allocation->written ? std::move(allocation)
                                                 : nullptr;
}

std::optional<uint64_t> GlobalMemory::allocate(uint64_t size) {
  std::unique_ptr<Allocation> allocation =
      size >> (offsetBits - 1) ? nullptr : Allocation::create(size);
  if (!allocation)
    return std::nullopt;
  allocations[nextNumber] = std::move(allocation);
  return nextNumber++ << offsetBits;
}

void GlobalMemory::release(uint64_t address) {
  allocations.erase(address >> offsetBits);
}

Allocation *GlobalMemory::find(uint64_t address) const {
  auto found = allocations.find(splitAddress(address).first);
  return found == allocations.end() ? nullptr : found->second.get();
}

Result<uint8_t *> emu::locate(Allocation *allocation, int64_t offset,
                              uint64_t bytes) {
  if (!allocation)
    return makeError("outside every allocation");
  if (offset < 0 || offset + bytes > allocation->size)
    return makeError("at offset ", offset, " of an allocation of ",
                     allocation->size, " bytes");
  return allocation->data.get() + offset;
}
