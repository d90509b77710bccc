//===- Syntax.h - PTX as it was written -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_SYNTAX_H
#define HEDDLE_LIB_EMULATOR_SYNTAX_H

#include "heddle/Runtime/Error.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace heddle::emu {

/// A place in a warp's register file. Literals, the addresses of symbols and
/// special registers have slots too, so that every value is read the same way.
using Slot = uint32_t;

/// Holds 0, and is never written.
constexpr Slot zeroSlot = 0;
/// Takes what is written to `_`.
constexpr Slot sinkSlot = 1;

struct Operand {
  enum class Kind : uint8_t {
    Value,   ///< `%r1`, `!%p1`, `42`, `0f3F800000`, `symbol`, `%tid.x` or `_`.
    Vector,  ///< `{a, b}`, also of one element.
    Pair,    ///< `a|b`.
    Address, ///< `[base+offset]`, or `[base, {coordinates}]` for a tensor map.
    Label,
  };

  Kind kind = Kind::Value;
  /// For an address: its base, and then any coordinates.
  std::vector<Slot> slots;
  /// An address's offset, or the number of the statement at a label.
  int64_t number = 0;
  bool isNegated = false;
};

struct Statement {
  /// Such as "ld.global.v4.b32".
  std::string opcode;
  std::vector<Operand> operands;
  /// The predicate of `@p` or `@!p`.
  std::optional<Slot> guard;
  bool isGuardNegated = false;
  /// The line of the PTX, from 1.
  unsigned ptxLine = 0;
  /// "file:line:col" from the last `.loc` with a line other than 0; else empty.
  std::string source;
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Param, Const };

/// A variable's address is an offset into its space. Generic addresses add a
/// window to that; see Memory.h.
struct Variable {
  std::string name;
  Space space = Space::Param;
  uint64_t address = 0;
  /// 0 for the dynamic shared memory.
  uint64_t bytes = 0;
};

/// Shared variables start here, as on the hardware.
constexpr uint64_t firstSharedAddress = 1024;
/// Where a module's `.global` and `.const` variables start.
constexpr uint64_t moduleDataAddress = uint64_t(1) << 40;

struct Entry {
  std::string name;
  /// In order, each aligned as it was declared, from address 0.
  std::vector<Variable> parameters;
  /// The bytes of one thread's local variables, from address 0.
  uint64_t localBytes = 0;
  /// The end of the static shared variables, aligned for the dynamic ones.
  uint64_t dynamicSharedAddress = firstSharedAddress;
  /// From `.reqntid`, `.maxntid` and `.reqnctapercluster`; 0 if absent.
  unsigned requiredThreads = 0, maxThreads = 0, clusterSize = 0;

  /// The name of each slot, such as "%r12", for reports; its size is their
  /// count.
  std::vector<std::string> slotNames;
  /// Literals, as 64 bits of two's complement or a float's own bits, and the
  /// addresses of symbols.
  std::map<Slot, uint64_t> constants;
  /// Such as "%tid.x".
  std::map<Slot, std::string> specials;
  std::vector<Statement> statements;
};

struct PtxModule {
  /// Such as "sm_90a".
  std::string target;
  /// The initial bytes of the `.global` and `.const` variables.
  std::vector<uint8_t> data;
  std::vector<Entry> entries;
};

Result<PtxModule> parsePtx(std::string_view text);

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_SYNTAX_H
