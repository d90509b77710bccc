//===- Instruction.h - From statements to actions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each statement is decoded once, into a closure that does it for a whole warp.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_EMULATOR_INSTRUCTION_H
#define HEDDLE_LIB_EMULATOR_INSTRUCTION_H

#include "Syntax.h"

#include <functional>
#include <initializer_list>

namespace heddle::emu {

class Warp;
using Action = std::function<void(Warp &)>;

/// What the counters count.
enum class Category : uint8_t {
  Integer,
  Float,
  Special,
  Conversion,
  Move,
  Control,
  Shuffle,
  Atomic,
  GlobalLoad,
  GlobalStore,
  SharedLoad,
  SharedStore,
  OtherMemory,
  AsyncCopy,
  Synchronization,
  Matrix,
};
constexpr size_t categoryCount = size_t(Category::Matrix) + 1;

struct Instruction {
  const Statement *statement = nullptr;
  Action action;
  Category category = Category::Integer;
  /// Whether it waits until all the warp's live lanes have come to it.
  bool isCollective = false;
  /// The slots that must not belong to a `wgmma` in flight.
  std::vector<Slot> touched;
};

/// A PTX type, such as `.s32` or `.bf16x2`.
struct ScalarType {
  enum class Kind : uint8_t {
    Bits,
    Unsigned,
    Signed,
    Predicate,
    Float,
    BFloat,
    TF32,
    E4M3,
    E5M2
  };

  Kind kind = Kind::Bits;
  /// Of one element.
  unsigned bits = 32;
  /// 2 for a packed type.
  unsigned count = 1;

  bool isFloat() const { return kind >= Kind::Float; }
  unsigned bytes() const { return bits * count / 8; }
  bool operator==(const ScalarType &) const = default;
};

/// Takes a statement apart. Anything that is missing, left over or of the wrong
/// kind makes it an unknown instruction, so a decoder need not check as it
/// goes: what it is given after a mistake is harmless, and its action is
/// dropped.
class Decoder {
public:
  Decoder(const Statement &statement, const Entry &entry);

  /// The opcode up to its first dot.
  std::string_view name() const { return mnemonic; }

  /// Takes the modifier \p word, wherever it stands.
  bool accept(std::string_view word);
  void require(std::string_view word);
  /// Takes the first modifier that is among \p words, and gives its place
  /// there.
  std::optional<unsigned>
  acceptOneOf(std::initializer_list<std::string_view> words);
  unsigned requireOneOf(std::initializer_list<std::string_view> words);
  /// Takes the first modifier that starts with \p prefix; empty if none does.
  std::string_view acceptPrefixed(std::string_view prefix);
  /// Takes the first modifier that is a type.
  ScalarType type();
  /// Takes a state space, if there is one. `shared::cluster` is Shared, too.
  Space space();

  /// Whether there is another operand, of \p kind if that is given.
  bool hasOperand(std::optional<Operand::Kind> kind = {}) const;
  // These take the operands in order.
  Slot source();
  Slot destination();
  /// A vector of exactly \p count; if that is 1, a plain value will do.
  std::vector<Slot> sources(size_t count);
  std::vector<Slot> destinations(size_t count);
  /// `a|b`, or `a` and the sink.
  std::pair<Slot, Slot> destinationPair();
  /// Any operand of \p kind, as it is.
  Operand operand(Operand::Kind kind);
  /// A literal.
  int64_t immediate();
  /// What \p slot holds, if it is a literal.
  std::optional<uint64_t> literalIn(Slot slot) const;

  /// Makes this an unknown instruction unless \p condition holds.
  void expect(bool condition) { isValid &= condition; }

  /// Gives the result; the last call counts.
  void define(Category category, Action action);
  void defineCollective(Category category, Action action);
  /// Forgets the operands taken so far, which the action checks by itself.
  void exemptOperands() { result.touched.clear(); }

  /// Nothing, if the instruction is unknown.
  std::optional<Instruction> finish();

private:
  void expectWritable(Slot slot);

  const Entry &entry;
  std::string_view mnemonic;
  std::vector<std::string_view> modifiers;
  size_t nextOperand = 0;
  bool isValid = true;
  Instruction result;
};

// Each of these decodes the instructions of its family, and does nothing, not
// even take a modifier, if `name()` is not among them.

/// Integer, float and packed arithmetic, logic, comparison, `selp` and `prmt`.
void decodeArithmetic(Decoder &decoder);
/// `cvt`.
void decodeConversion(Decoder &decoder);
/// `shfl`, `vote`, `redux`, `elect` and `activemask`.
void decodeLaneExchange(Decoder &decoder);
/// `ldmatrix`, `stmatrix`, `mma` and `wmma`.
void decodeWarpMatrix(Decoder &decoder);
/// `wgmma`.
void decodeWarpgroupMatrix(Decoder &decoder);
/// `mov`, `ld`, `st`, `atom`, `red`, `cvta`, `mapa` and `prefetch`.
void decodeMemory(Decoder &decoder);
/// `cp`.
void decodeCopy(Decoder &decoder);
/// Branches, barriers, fences, `mbarrier` and `setmaxnreg`.
void decodeControl(Decoder &decoder);

} // namespace heddle::emu

#endif // HEDDLE_LIB_EMULATOR_INSTRUCTION_H
