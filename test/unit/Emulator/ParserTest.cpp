//===- ParserTest.cpp - Reading PTX ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"

#include <gmock/gmock.h>

using namespace heddle;
using namespace heddle::emu;
using testing::ElementsAre;

constexpr std::string_view sample = R"(.version 8.0
.target sm_90a, debug
.address_size 64
.global .align 4 .u16 table[3] = {1, 0x302};
.extern .shared .align 128 .b8 dynamic[];
.visible .entry k(.param .u32 n, .param .u64 .ptr .global .align 256 p,
                  .param .align 64 .b8 map[128])
.reqntid 32, 4 .minnctapersm 1
{
  .reg .b32 %r<4000000000>; .reg .pred p; /* many,
  but few are used */ .local .align 8 .b8 depot[24];
  .shared .f32 fixed[5];
  .loc 1 3 7
  @!p bra done; // forward
  .loc 2 9 1, function_name $L__info+4, inlined_at 1 4 2
  .loc 2 20 1, function_name $L__info, inlined_at 2 9 1
  ld.shared::cta.v2.b32 {%r1, _}, [dynamic+-8];
  .loc 1 0 0
  { .reg.pred p; done: op p|%r1, fixed+4, %tid.x, WARP_SZ, -1.5e+0; bra done; }
done:
  ret;
}
.file 1 "dir" "a\"\303\251.hed"
.section .debug_str { $L__info: .b8 95, 0 }
)";

TEST(PtxParser, LaysOutVariables) {
  Result<PtxModule> module = parsePtx(sample);
  ASSERT_TRUE(module) << module.error().message;
  EXPECT_EQ(module->target, "sm_90a");
  EXPECT_THAT(module->data, ElementsAre(1, 0, 2, 3, 0, 0));
  const Entry &entry = module->entries.at(0);
  EXPECT_EQ(entry.parameters.at(1).address, 8u);
  EXPECT_EQ(entry.parameters.at(2).address, 64u);
  EXPECT_EQ(entry.requiredThreads, 128u);
  EXPECT_EQ(entry.localBytes, 24u);
  EXPECT_EQ(entry.dynamicSharedAddress, firstSharedAddress + 128);
}

TEST(PtxParser, ResolvesOperands) {
  Result<PtxModule> module = parsePtx(sample);
  ASSERT_TRUE(module) << module.error().message;
  const Entry &entry = module->entries.at(0);
  const std::vector<Statement> &statements = entry.statements;
  ASSERT_EQ(statements.size(), 5u);
  EXPECT_EQ(entry.slotNames.size(), 10u);
  EXPECT_TRUE(statements[0].isGuardNegated);
  EXPECT_EQ(statements[0].operands[0].number, 4);
  EXPECT_EQ(statements[3].operands[0].number, 2);

  const std::vector<Operand> &load = statements[1].operands;
  EXPECT_EQ(load[0].slots[1], sinkSlot);
  EXPECT_EQ(entry.constants.at(load[1].slots[0]), entry.dynamicSharedAddress);
  EXPECT_EQ(load[1].number, -8);

  const std::vector<Operand> &inner = statements[2].operands;
  EXPECT_NE(inner[0].slots[0], statements[0].guard);
  EXPECT_EQ(inner[0].slots[1], load[0].slots[0]);
  EXPECT_EQ(entry.constants.at(inner[1].slots[0]), firstSharedAddress + 4);
  EXPECT_EQ(entry.specials.at(inner[2].slots[0]), "%tid.x");
  EXPECT_EQ(entry.constants.at(inner[3].slots[0]), 32u);
  EXPECT_EQ(entry.constants.at(inner[4].slots[0]), 0xbfc00000);
}

TEST(PtxParser, KeepsTheOutermostLocation) {
  Result<PtxModule> module = parsePtx(sample);
  ASSERT_TRUE(module) << module.error().message;
  const std::vector<Statement> &statements = module->entries.at(0).statements;
  EXPECT_EQ(statements[0].ptxLine, 14u);
  EXPECT_EQ(statements[0].source, "dir/a\"é.hed:3:7");
  EXPECT_EQ(statements[1].source, "dir/a\"é.hed:4:2");
  EXPECT_EQ(statements[2].source, statements[1].source);
}

TEST(PtxParser, NamesTheMistake) {
  const std::pair<const char *, const char *> cases[] = {
      {".entry k() {\nbra out;\n}", "line 2: there is no label 'out'"},
      {".entry k() { .reg .b32 %r<2>; op %r2; }", "'%r2' is not declared"},
      {".entry k() { a: a: }", "'a' is declared twice"},
      {".entry k() { op 99999999999999999999; }", "at most 64 bits"},
      {".entry k() { call.uni (r), f, (a); }", "cannot call 'f'"},
      {".func (.param .b32 r) f() { ret; }", "the function 'f'"},
      {".global .b8 a[4000000000];", "take more than"},
      {".global .b8 a[1] = {1, 2};", "more values than it holds"},
      {".global .align 3 .b8 a;", "power of two"},
      {"\n/* open", "line 2: this comment does not end"}};
  for (auto [text, message] : cases) {
    Result<PtxModule> module = parsePtx(text);
    ASSERT_FALSE(module) << text;
    EXPECT_THAT(module.error().message, testing::HasSubstr(message));
  }
}

TEST(PtxParser, GivesALineForAnyDamage) {
  for (size_t at = 0; at < sample.size(); ++at)
    for (size_t removed : {size_t(1), sample.size()}) {
      Result<PtxModule> module =
          parsePtx(std::string(sample).erase(at, removed));
      EXPECT_TRUE(module || module.error().message.starts_with("PTX line "));
    }
}
