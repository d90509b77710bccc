//===- Decoder.cpp - Taking a statement apart -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instruction.h"

#include <algorithm>
#include <utility>

using namespace heddle::emu;
using Words = std::initializer_list<std::string_view>;

Decoder::Decoder(const Statement &statement, const Entry &entry)
    : entry(entry) {
  result.statement = &statement;
  std::string_view rest = statement.opcode;
  for (size_t dot = 0; dot != std::string_view::npos;
       rest.remove_prefix(dot + 1))
    modifiers.push_back(rest.substr(0, dot = rest.find('.')));
  mnemonic = modifiers.front();
  modifiers.erase(modifiers.begin());
}

bool Decoder::accept(std::string_view word) {
  return acceptOneOf({word}).has_value();
}

void Decoder::require(std::string_view word) { expect(accept(word)); }

std::optional<unsigned> Decoder::acceptOneOf(Words words) {
  auto found = std::ranges::find_first_of(modifiers, words);
  if (found == modifiers.end())
    return std::nullopt;
  unsigned place = std::ranges::find(words, *found) - words.begin();
  modifiers.erase(found);
  return place;
}

unsigned Decoder::requireOneOf(Words words) {
  std::optional<unsigned> place = acceptOneOf(words);
  expect(place.has_value());
  return place.value_or(0);
}

std::string_view Decoder::acceptPrefixed(std::string_view prefix) {
  auto found = std::ranges::find_if(modifiers, [&](std::string_view word) {
    return word.starts_with(prefix);
  });
  if (found == modifiers.end())
    return {};
  std::string_view word = *found;
  modifiers.erase(found);
  return word;
}

ScalarType Decoder::type() {
  using enum ScalarType::Kind;
  static constexpr std::pair<std::string_view, ScalarType> types[] = {
      {"b8", {Bits, 8}},
      {"b16", {Bits, 16}},
      {"b32", {Bits, 32}},
      {"b64", {Bits, 64}},
      {"u8", {Unsigned, 8}},
      {"u16", {Unsigned, 16}},
      {"u32", {Unsigned, 32}},
      {"u64", {Unsigned, 64}},
      {"s8", {Signed, 8}},
      {"s16", {Signed, 16}},
      {"s32", {Signed, 32}},
      {"s64", {Signed, 64}},
      {"u16x2", {Unsigned, 16, 2}},
      {"s16x2", {Signed, 16, 2}},
      {"pred", {Predicate, 1}},
      {"f16", {Float, 16}},
      {"f32", {Float, 32}},
      {"f64", {Float, 64}},
      {"f16x2", {Float, 16, 2}},
      {"bf16", {BFloat, 16}},
      {"bf16x2", {BFloat, 16, 2}},
      {"tf32", {TF32, 32}},
      {"e4m3", {E4M3, 8}},
      {"e4m3x2", {E4M3, 8, 2}},
      {"e5m2", {E5M2, 8}},
      {"e5m2x2", {E5M2, 8, 2}}};
  for (std::string_view word : modifiers)
    for (const auto &[spelling, type] : types)
      if (word == spelling) {
        require(word);
        return type;
      }
  expect(false);
  return {};
}

Space Decoder::space() {
  using enum Space;
  static constexpr Space spaces[] = {Global, Shared, Shared, Shared,
                                     Local,  Param,  Param,  Const};
  std::optional<unsigned> place =
      acceptOneOf({"global", "shared", "shared::cta", "shared::cluster",
                   "local", "param", "param::entry", "const"});
  return place ? spaces[*place] : Generic;
}

bool Decoder::hasOperand(std::optional<Operand::Kind> kind) const {
  const std::vector<Operand> &operands = result.statement->operands;
  return nextOperand < operands.size() &&
         (!kind || operands[nextOperand].kind == *kind);
}

Operand Decoder::operand(Operand::Kind kind) {
  expect(hasOperand(kind));
  if (!isValid) {
    nextOperand = result.statement->operands.size();
    return {kind, {sinkSlot, sinkSlot}};
  }
  const Operand &taken = result.statement->operands[nextOperand++];
  result.touched.insert(result.touched.end(), taken.slots.begin(),
                        taken.slots.end());
  return taken;
}

std::vector<Slot> Decoder::sources(size_t count) {
  Operand taken =
      operand(hasOperand(Operand::Kind::Value) ? Operand::Kind::Value
                                               : Operand::Kind::Vector);
  expect(taken.slots.size() == count && !taken.isNegated);
  taken.slots.resize(count, sinkSlot);
  return taken.slots;
}

std::vector<Slot> Decoder::destinations(size_t count) {
  std::vector<Slot> slots = sources(count);
  for (Slot slot : slots)
    expectWritable(slot);
  return slots;
}

std::pair<Slot, Slot> Decoder::destinationPair() {
  if (!hasOperand(Operand::Kind::Pair))
    return {destination(), sinkSlot};
  Operand pair = operand(Operand::Kind::Pair);
  for (Slot slot : pair.slots)
    expectWritable(slot);
  return {pair.slots[0], pair.slots[1]};
}

void Decoder::expectWritable(Slot slot) {
  expect(!literalIn(slot) && !entry.specials.contains(slot));
}

Slot Decoder::source() { return sources(1).front(); }

Slot Decoder::destination() { return destinations(1).front(); }

int64_t Decoder::immediate() {
  std::optional<uint64_t> literal = literalIn(source());
  expect(literal.has_value());
  return int64_t(literal.value_or(0));
}

std::optional<uint64_t> Decoder::literalIn(Slot slot) const {
  if (auto found = entry.constants.find(slot); found != entry.constants.end())
    return found->second;
  return slot == zeroSlot ? std::optional<uint64_t>(0) : std::nullopt;
}

void Decoder::define(Category category, Action action) {
  result.category = category;
  result.action = std::move(action);
}

void Decoder::defineCollective(Category category, Action action) {
  result.isCollective = true;
  define(category, std::move(action));
}

std::optional<Instruction> Decoder::finish() {
  if (!isValid || !result.action || !modifiers.empty() || hasOperand())
    return std::nullopt;
  return std::move(result);
}
