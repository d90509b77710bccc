//===- BuildId.cpp - Which build of the compiler this is ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/DiskCache.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>
#include <link.h>

using namespace heddle;

static std::string findBuildId(llvm::StringRef notes, uint64_t alignment) {
  ElfW(Nhdr) header;
  while (notes.size() >= sizeof(header)) {
    std::memcpy(&header, notes.data(), sizeof(header));
    llvm::StringRef owner = notes.substr(sizeof(header), header.n_namesz);
    uint64_t start = llvm::alignTo(sizeof(header) + header.n_namesz, alignment);
    if (header.n_type == NT_GNU_BUILD_ID && owner.rtrim('\0') == "GNU")
      return notes.substr(start, header.n_descsz).str();
    notes = notes.substr(llvm::alignTo(start + header.n_descsz, alignment));
  }
  return "";
}

/// Stops at the loaded object that holds this very function.
static int visitObject(dl_phdr_info *object, size_t, void *result) {
  llvm::ArrayRef segments(object->dlpi_phdr, object->dlpi_phnum);
  uintptr_t self =
      reinterpret_cast<uintptr_t>(&visitObject) - object->dlpi_addr;
  if (llvm::none_of(segments, [&](const auto &segment) {
        return segment.p_type == PT_LOAD &&
               self - segment.p_vaddr < segment.p_memsz;
      }))
    return 0;
  auto &id = *static_cast<std::string *>(result);
  for (const auto &segment : segments) {
    if (segment.p_type != PT_NOTE || !id.empty())
      continue;
    uintptr_t address = object->dlpi_addr + segment.p_vaddr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives integers.
    id = findBuildId({reinterpret_cast<const char *>(address), segment.p_memsz},
                     segment.p_align == 8 ? 8 : 4);
  }
  return 1;
}

std::string heddle::compilerBuildId() {
  std::string id;
  dl_iterate_phdr(visitObject, &id);
  return id;
}
