//===- Symbols.cpp - What the names in an entry stand for -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Symbols.h"

#include <algorithm>
#include <charconv>

using namespace heddle;
using namespace heddle::emu;

uint64_t heddle::emu::place(Symbol &symbol, uint64_t &end) {
  symbol.address = (end + symbol.alignment - 1) & -symbol.alignment;
  end = *symbol.address + symbol.bytes;
  return end - symbol.bytes;
}

Symbols::Symbols(Entry &entry, Lexer &lexer, const Variables &moduleVariables)
    : entry(entry), lexer(lexer), scopes{{moduleVariables}} {
  entry.slotNames = {"0", "_"};
}

void Symbols::closeScope() {
  Scope scope = std::move(scopes.back());
  scopes.pop_back();
  for (const LabelUse &use : scope.labelUses) {
    Statement &statement = entry.statements[use.statement];
    if (auto label = scope.labels.find(use.name); label != scope.labels.end())
      statement.operands[use.operand].number = int64_t(label->second);
    else if (depth() == 0)
      lexer.fail(concat("there is no label '", use.name, "'"),
                 statement.ptxLine);
    else
      scopes.back().labelUses.push_back(use);
  }
}

void Symbols::requireNew(bool isNew, std::string_view name) {
  if (!isNew)
    lexer.fail(concat("'", name, "' is declared twice"));
}

void Symbols::declareRegister(std::string_view name,
                              std::optional<uint64_t> count) {
  Scope &scope = scopes.back();
  requireNew(count ? scope.ranges.try_emplace(name, *count).second
                   : scope.registers.try_emplace(name).second,
             name);
}

void Symbols::declareVariable(std::string_view name, const Symbol &symbol) {
  requireNew(scopes.back().variables.try_emplace(name, symbol).second, name);
}

void Symbols::declareLabel(std::string_view name) {
  requireNew(
      scopes.back().labels.try_emplace(name, entry.statements.size()).second,
      name);
}

void Symbols::useLabel(std::string_view name) {
  std::vector<Operand> &operands = entry.statements.back().operands;
  scopes.back().labelUses.push_back(
      {name, entry.statements.size() - 1, operands.size()});
  operands.push_back({Operand::Kind::Label});
}

Slot Symbols::addSlot(std::string_view name) {
  entry.slotNames.emplace_back(name);
  return entry.slotNames.size() - 1;
}

Slot Symbols::constant(uint64_t bits) {
  auto [known, isNew] = constants.try_emplace(bits);
  if (isNew) {
    known->second = addSlot(std::to_string(int64_t(bits)));
    entry.constants[known->second] = bits;
  }
  return known->second;
}

bool Symbols::Scope::hasRegister(std::string_view name) const {
  if (registers.contains(name))
    return true;
  size_t digits = name.find_last_not_of("0123456789") + 1;
  auto range = ranges.find(name.substr(0, digits));
  uint64_t number = UINT64_MAX;
  std::from_chars(name.data() + digits, name.data() + name.size(), number);
  return range != ranges.end() && number < range->second;
}

Slot Symbols::registerSlot(Scope &scope, std::string_view name) {
  std::optional<Slot> &slot = scope.registers[name];
  if (!slot)
    slot = addSlot(name);
  return *slot;
}

Slot Symbols::addressOf(std::string_view name, Symbol &symbol,
                        uint64_t offset) {
  if (symbol.isDynamic) {
    dynamicAlignment = std::max(dynamicAlignment, symbol.alignment);
    auto [known, isNew] = dynamicAddresses.try_emplace(offset);
    if (isNew)
      known->second = addSlot(name);
    return known->second;
  }
  if (!symbol.address)
    place(symbol, entry.dynamicSharedAddress);
  return constant(*symbol.address + offset);
}

static bool isSpecial(std::string_view name) {
  static constexpr std::string_view stems[] = {"%tid.",
                                               "%ntid.",
                                               "%ctaid.",
                                               "%nctaid.",
                                               "%laneid",
                                               "%lanemask_",
                                               "%warpid",
                                               "%nwarpid",
                                               "%smid",
                                               "%nsmid",
                                               "%gridid",
                                               "%cluster",
                                               "%nclusterid.",
                                               "%is_explicit_cluster",
                                               "%clock",
                                               "%globaltimer",
                                               "%dynamic_smem_size",
                                               "%total_smem_size",
                                               "%aggr_smem_size"};
  return std::ranges::any_of(
      stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

Slot Symbols::special(std::string_view name) {
  Slot slot = registerSlot(scopes.front(), name);
  entry.specials[slot] = name;
  return slot;
}

Slot Symbols::value(std::string_view name, uint64_t offset) {
  auto scope =
      std::find_if(scopes.rbegin(), scopes.rend(), [&](const Scope &each) {
        return each.variables.contains(name) || each.hasRegister(name);
      });
  bool isDeclared = scope != scopes.rend();
  if (isDeclared && scope->variables.contains(name))
    return addressOf(name, scope->variables[name], offset);
  if (offset)
    lexer.fail(concat("'", name, "' is not a variable, so it takes no offset"));
  if (isDeclared)
    return registerSlot(*scope, name);
  if (isSpecial(name))
    return special(name);
  if (name != "_")
    lexer.fail(concat("'", name, "' is not declared"));
  return sinkSlot;
}

void Symbols::finish() {
  Symbol dynamic = {Space::Shared, 0, dynamicAlignment};
  place(dynamic, entry.dynamicSharedAddress);
  for (auto [offset, slot] : dynamicAddresses)
    entry.constants[slot] = entry.dynamicSharedAddress + offset;
}
