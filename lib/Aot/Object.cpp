//===- Object.cpp - The object file of a library --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstring>

using namespace heddle;
using namespace llvm::ELF;

static_assert(std::endian::native == std::endian::little);
static constexpr uint64_t wordBytes = 8;

template <typename T>
static std::string_view bytesOf(const std::vector<T> &records) {
  return {reinterpret_cast<const char *>(records.data()),
          records.size() * sizeof(T)};
}

namespace {
class ObjectWriter {
public:
  /// Gives the section's number.
  uint16_t addSection(std::string_view name, Elf64_Shdr section,
                      std::string_view contents = "");
  void addSymbol(std::string_view name, uint16_t section, uint64_t offset,
                 uint64_t bytes);
  std::string finish();

private:
  uint32_t addName(std::string_view name);
  uint64_t append(std::string_view contents);

  // Each table starts with a null entry.
  std::string names = {'\0'};
  std::vector<Elf64_Shdr> sections = {Elf64_Shdr()};
  std::vector<Elf64_Sym> symbols = {Elf64_Sym()};
  std::string file = std::string(sizeof(Elf64_Ehdr), '\0');
};
} // namespace

uint32_t ObjectWriter::addName(std::string_view name) {
  uint32_t offset = names.size();
  names.append(name).push_back('\0');
  return offset;
}

uint64_t ObjectWriter::append(std::string_view contents) {
  uint64_t offset = llvm::alignTo(file.size(), wordBytes);
  file.resize(offset);
  file += contents;
  return offset;
}

uint16_t ObjectWriter::addSection(std::string_view name, Elf64_Shdr section,
                                  std::string_view contents) {
  section.sh_name = addName(name);
  // The table of names holds its own name too.
  if (section.sh_type == SHT_STRTAB)
    contents = names;
  section.sh_offset = append(contents);
  if (section.sh_type != SHT_NOBITS)
    section.sh_size = contents.size();
  section.sh_addralign = wordBytes;
  sections.push_back(section);
  return sections.size() - 1;
}

void ObjectWriter::addSymbol(std::string_view name, uint16_t section,
                             uint64_t offset, uint64_t bytes) {
  symbols.push_back({.st_name = addName(name),
                     .st_shndx = section,
                     .st_value = offset,
                     .st_size = bytes});
  symbols.back().setBindingAndType(STB_GLOBAL, STT_OBJECT);
}

std::string ObjectWriter::finish() {
  uint16_t symbolTable = addSection(
      ".symtab",
      {.sh_type = SHT_SYMTAB, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
      bytesOf(symbols));
  uint16_t nameTable = addSection(".strtab", {.sh_type = SHT_STRTAB});
  sections[symbolTable].sh_link = nameTable;
  Elf64_Ehdr header = {
      .e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = EM_X86_64,
      .e_version = EV_CURRENT,
      .e_shoff = append(bytesOf(sections)),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(sections.size()),
      .e_shstrndx = nameTable};
  std::memcpy(file.data(), &header, sizeof(header));
  return std::move(file);
}

std::string heddle::emitObject(std::span<const LibraryEntry> entries) {
  std::string plans;
  for (const LibraryEntry &entry : entries)
    plans += entry.plan;

  ObjectWriter writer;
  uint16_t constants = writer.addSection(
      ".rodata", {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC}, plans);
  uint16_t pointers =
      writer.addSection(".bss", {.sh_type = SHT_NOBITS,
                                 .sh_flags = SHF_ALLOC | SHF_WRITE,
                                 .sh_size = entries.size() * wordBytes});
  // Without this, the linker makes the program's stack executable.
  writer.addSection(".note.GNU-stack", {.sh_type = SHT_PROGBITS});

  uint64_t planOffset = 0, pointerOffset = 0;
  for (const LibraryEntry &entry : entries) {
    writer.addSymbol(entry.planSymbol, constants, planOffset,
                     entry.plan.size());
    writer.addSymbol(entry.kernelSymbol, pointers, pointerOffset, wordBytes);
    planOffset += entry.plan.size();
    pointerOffset += wordBytes;
  }
  return writer.finish();
}
