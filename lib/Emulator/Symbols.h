//===- Symbols.h - What the names in an entry stand for -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_SYMBOLS_H
#define HEDDLE_LIB_EMULATOR_SYMBOLS_H

#include "Lexer.h"
#include "Syntax.h"

namespace heddle::emu {

struct Symbol {
  Space space = Space::Global;
  uint64_t bytes = 0, alignment = 1;
  bool isDynamic = false;
  /// A shared variable gets this when an entry first uses it.
  std::optional<uint64_t> address;
};

using Variables = std::map<std::string_view, Symbol>;

/// Gives \p symbol the first aligned address from \p end, and moves that on.
uint64_t place(Symbol &symbol, uint64_t &end);

/// Gives out the slots of one entry as its operands need them, and finds its
/// labels.
class Symbols {
public:
  Symbols(Entry &entry, Lexer &lexer, const Variables &moduleVariables);

  void openScope() { scopes.emplace_back(); }
  void closeScope();
  /// How many are open, beside the module's.
  size_t depth() const { return scopes.size() - 1; }

  /// \p count is that of `name<count>`.
  void declareRegister(std::string_view name, std::optional<uint64_t> count);
  void declareVariable(std::string_view name, const Symbol &symbol);
  /// At the statement that comes next.
  void declareLabel(std::string_view name);
  /// As the next operand of the last statement.
  void useLabel(std::string_view name);

  Slot constant(uint64_t bits);
  /// A register, or a variable's address plus \p offset.
  Slot value(std::string_view name, uint64_t offset = 0);

  /// Places the dynamic shared memory, now that the rest is known.
  void finish();

private:
  struct LabelUse {
    std::string_view name;
    size_t statement, operand;
  };
  struct Scope {
    Variables variables;
    std::map<std::string_view, uint64_t> ranges;
    /// A register that is not used yet has none.
    std::map<std::string_view, std::optional<Slot>> registers;
    std::map<std::string_view, size_t> labels;
    std::vector<LabelUse> labelUses;

    bool hasRegister(std::string_view name) const;
  };

  Slot addSlot(std::string_view name);
  Slot registerSlot(Scope &scope, std::string_view name);
  Slot addressOf(std::string_view name, Symbol &symbol, uint64_t offset);
  Slot special(std::string_view name);
  void requireNew(bool isNew, std::string_view name);

  Entry &entry;
  Lexer &lexer;
  std::vector<Scope> scopes;
  std::map<uint64_t, Slot> constants = {{0, zeroSlot}};
  /// By their offset into the dynamic shared memory.
  std::map<uint64_t, Slot> dynamicAddresses;
  uint64_t dynamicAlignment = 16;
};

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_SYMBOLS_H
