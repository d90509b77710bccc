//===- MatrixTest.cpp - Which matrix instructions are known ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instruction.h"

#include <gtest/gtest.h>

using namespace heddle;
using namespace heddle::emu;

/// Whether \p opcode is known with \p operands, where a digit after `#` stands
/// for a vector of so many registers.
static bool isKnown(const std::string &opcode, std::string operands) {
  for (size_t at = 0; (at = operands.find('#')) != std::string::npos;) {
    std::string vector = "{%r0";
    for (int index = 1; index < operands[at + 1] - '0'; ++index)
      vector += concat(", %r", index);
    operands.replace(at, 2, vector + "}");
  }
  Result<PtxModule> module =
      parsePtx(concat(".version 8.0\n.target sm_90a\n.address_size 64\n"
                      ".visible .entry k() {\n"
                      ".reg .b32 %r<9>;\n.reg .b64 %d;\n.reg .pred %p;\n",
                      opcode, " ", operands, ";\n}\n"));
  if (!module) {
    ADD_FAILURE() << module.error().message;
    return false;
  }
  const Entry &entry = module->entries.front();
  Decoder decoder(entry.statements.front(), entry);
  decodeWarpMatrix(decoder);
  decodeWarpgroupMatrix(decoder);
  return decoder.finish().has_value();
}

TEST(MatrixDecoding, Moves) {
  std::string load = "ldmatrix.sync.aligned.m8n8.";
  EXPECT_TRUE(isKnown(load + "x2.trans.shared.b16", "#2, [%r0+16]"));
  EXPECT_FALSE(isKnown(load + "x4.shared.b16", "#2, [%r0]"));
  EXPECT_FALSE(isKnown(load + "x2.global.b16", "#2, [%d]"));
  EXPECT_FALSE(isKnown(load + "x2.shared.b32", "#2, [%r0]"));
  EXPECT_FALSE(isKnown("ldmatrix.sync.m8n8.x2.shared.b16", "#2, [%r0]"));

  std::string store = "stmatrix.sync.aligned.m8n8.x1.shared.b16";
  EXPECT_TRUE(isKnown(store, "[%r0], #1"));
  EXPECT_FALSE(isKnown(store, "#1, [%r0]"));
}

TEST(MatrixDecoding, Mma) {
  auto mma = [](const char *form, const char *operands = "#4, #4, #2, #4") {
    return isKnown(concat("mma.sync.aligned.", form), operands);
  };
  EXPECT_TRUE(mma("m16n8k16.row.col.f32.bf16.bf16.f32"));
  EXPECT_TRUE(mma("m16n8k8.row.col.f16.f16.f16.f16", "#2, #2, #1, #2"));
  EXPECT_TRUE(mma("m16n8k32.row.col.satfinite.s32.s8.u8.s32"));
  EXPECT_TRUE(mma("m8n8k4.row.col.f64.f64.f64.f64", "#2, #1, #1, #2"));
  EXPECT_FALSE(mma("m16n8k16.col.row.f32.bf16.bf16.f32"));
  EXPECT_FALSE(mma("m16n8k16.row.col.f32.bf16.f16.f32"));
  EXPECT_FALSE(mma("m16n8k16.row.col.satfinite.f32.f16.f16.f32"));
  EXPECT_FALSE(mma("m16n8k8.row.col.f32.bf16.bf16.f32"));
  EXPECT_FALSE(mma("m16n8k32.row.col.f32.f16.f16.f32", "#4, #8, #4, #4"));
  EXPECT_FALSE(mma("m16n8.row.col.f32.f16.f16.f32"));
  EXPECT_FALSE(mma("m99999999999n8k16.row.col.f32.f16.f16.f32"));
}

TEST(MatrixDecoding, Wmma) {
  std::string load = "wmma.load.a.sync.aligned.row.";
  EXPECT_TRUE(isKnown(load + "m16n16k16.f16", "#8, [%d]"));
  EXPECT_TRUE(isKnown(load + "m16n16k8.shared.tf32", "#4, [%r0], 8"));
  EXPECT_FALSE(isKnown(load + "m16n16k16.f16", "#4, [%d]"));
  EXPECT_FALSE(isKnown(load + "m16n16k16.tf32", "#4, [%d]"));
  EXPECT_FALSE(isKnown(load + "m16n16k16.local.f16", "#8, [%d]"));

  std::string product = "wmma.mma.sync.aligned.row.col.m16n16k16.";
  EXPECT_TRUE(isKnown(product + "f32.f16", "#8, #8, #8, #4"));
  EXPECT_TRUE(isKnown(product + "s32.u8.u8.s32", "#8, #2, #2, #8"));
  EXPECT_FALSE(isKnown(product + "s32.u8.s8.s32", "#8, #2, #2, #8"));
  EXPECT_FALSE(isKnown(product + "f32.e4m3.e4m3.f32", "#8, #2, #2, #8"));
}

TEST(MatrixDecoding, Wgmma) {
  auto wgmma = [](const char *form, const char *operands) {
    return isKnown(concat("wgmma.mma_async.sync.aligned.", form), operands);
  };
  const char *bf16 = "m64n8k16.f32.bf16.bf16";
  EXPECT_TRUE(wgmma(bf16, "#4, %d, %d, %p, 1, -1, 0, 1"));
  EXPECT_TRUE(wgmma(bf16, "#4, #4, %d, 0, 1, 1, 1"));
  EXPECT_TRUE(wgmma("m64n16k32.s32.s8.u8", "#8, %d, %d, 1"));
  EXPECT_FALSE(wgmma(bf16, "#8, %d, %d, %p, 1, 1, 0, 0"));
  EXPECT_FALSE(wgmma(bf16, "#4, %d, %d, %p, 2, 1, 0, 0"));
  EXPECT_FALSE(wgmma(bf16, "#4, #4, %d, %p, 1, 1, 0, 0"));
  EXPECT_FALSE(wgmma("m64n8k8.f32.tf32.tf32", "#4, %d, %d, %p, 1, 1, 0, 1"));
  EXPECT_FALSE(wgmma("m64n12k32.s32.s8.s8", "#6, %d, %d, 1"));

  EXPECT_TRUE(isKnown("wgmma.wait_group.sync.aligned", "1"));
  EXPECT_FALSE(isKnown("wgmma.wait_group.sync.aligned", "%r0"));
}
