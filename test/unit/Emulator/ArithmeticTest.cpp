//===- ArithmeticTest.cpp - Instructions on registers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Floats.h"
#include "Warp.h"

#include <gmock/gmock.h>

#include <numeric>

using namespace heddle;
using namespace heddle::emu;

/// `%d` after \p code, where `%lane` holds the lane's number. Nothing, if an
/// instruction is unknown.
static std::optional<Lanes> run(const std::string &code,
                                uint32_t lanes = allLanes) {
  Result<PtxModule> module = parsePtx(concat(
      ".entry k() { .reg .b64 %d, %t, %lane; .reg .pred %p;", code, "; }"));
  if (!module) {
    ADD_FAILURE() << module.error().message;
    return std::nullopt;
  }
  const Entry &entry = module->entries.front();
  Warp warp;
  warp.active = warp.live = lanes;
  warp.registers.resize(entry.slotNames.size() + 1);
  auto named = [&](const char *name) -> Lanes & {
    return warp[std::ranges::find(entry.slotNames, name) -
                entry.slotNames.begin()];
  };
  std::iota(named("%lane").begin(), named("%lane").end(), 0);
  for (auto [slot, bits] : entry.constants)
    warp[slot].fill(bits);
  for (const Statement &statement : entry.statements) {
    Decoder decoder(statement, entry);
    decodeArithmetic(decoder);
    decodeConversion(decoder);
    decodeLaneExchange(decoder);
    std::optional<Instruction> instruction = decoder.finish();
    if (!instruction)
      return std::nullopt;
    instruction->action(warp);
  }
  return named("%d");
}

namespace {
struct Case {
  const char *code;
  uint64_t result;
  unsigned lane = 0;
};
} // namespace

template <typename Bits = uint32_t>
static void expectResults(std::initializer_list<Case> cases) {
  for (auto [code, result, lane] : cases) {
    std::optional<Lanes> lanes = run(code);
    ASSERT_TRUE(lanes) << code;
    EXPECT_EQ(Bits((*lanes)[lane]), result) << code;
  }
}

TEST(Arithmetic, Integers) {
  expectResults({
      {"add.sat.s32 %d, 0x7fffffff, 1", 0x7fffffff},
      {"sub.sat.s32 %d, 0x80000000, 1", 0x80000000},
      {"add.u16x2 %d, 0x1ffff, 0x10001", 0x20000},
      {"mul.hi.s32 %d, -2, 3", 0xffffffff},
      {"mul.hi.u32 %d, -2, 3", 2},
      {"mad.lo.s32 %d, -2, 3, 10", 4},
      {"div.s32 %d, -7, 2", 0xfffffffd},
      {"rem.s32 %d, -7, 2", 0xffffffff},
      {"div.u32 %d, 1, 0", 0xffffffff},
      {"min.s32 %d, -1, 1", 0xffffffff},
      {"min.u32 %d, -1, 1", 1},
      {"max.relu.s32 %d, -1, -2", 0},
      {"abs.s32 %d, 0xfffffffb", 5},
      {"dp4a.s32.u32 %d, 0xff02, 0xff03, 300", 51},
      {"add.cc.u32 %t, -1, 1; addc.u32 %d, 5, 0", 6},
      {"sub.cc.u64 %t, 0, 1; subc.u32 %d, 5, 0", 4},
      {"mad.lo.cc.u32 %t, -1, 1, 1; madc.hi.u32 %d, -1, 2, 0", 2},
  });
  expectResults<uint64_t>({
      {"mul.wide.s32 %d, 0xffffffff, 2", ~1ull},
      {"mul.wide.u32 %d, -1, 2", 0x1fffffffe},
      {"mul.hi.u64 %d, -1, -1", ~1ull},
      {"div.s64 %d, 0x8000000000000000, -1", 1ull << 63},
  });
}

TEST(Arithmetic, Bits) {
  expectResults({
      {"lop3.b32 %d, 0xf0, 0xcc, 0xaa, 0x1a", 0x1a},
      {"shl.b32 %d, 1, 64", 0},
      {"shr.s32 %d, 0x80000000, 99", 0xffffffff},
      {"shr.u32 %d, -1, 28", 15},
      {"shf.l.wrap.b32 %d, 0xa0000000, 1, 36", 0x1a},
      {"shf.r.clamp.b32 %d, 1, 2, 36", 2},
      {"bfe.s32 %d, 0x80, 4, 4", 0xfffffff8},
      {"bfe.s32 %d, -1, 4, 0", 0},
      {"bfe.u32 %d, -1, 28, 200", 15},
      {"bfi.b32 %d, 0xf5, 0xfff, 4, 4", 0xf5f},
      {"bfind.s32 %d, -1", 0xffffffff},
      {"bfind.shiftamt.u32 %d, 2", 30},
      {"clz.b32 %d, 0", 32},
      {"popc.b32 %d, -1", 32},
      {"brev.b32 %d, 6", 0x60000000},
      {"szext.wrap.s32 %d, 0x18, 36", 0xfffffff8},
      {"bmsk.clamp.b32 %d, 28, 40", 0xf0000000},
      {"prmt.b32 %d, 0x33221180, 0x77665544, 0x8170", 0xff117780},
      {"prmt.b32.b4e %d, 0x33221100, 0x77665544, 1", 0x66770011},
  });
}

TEST(Arithmetic, Floats) {
  expectResults({
      {"add.f32 %d, 1.0, 1e-30", 0x3f800000},
      {"add.rp.f32 %d, 1.0, 1e-30", 0x3f800001},
      {"sub.rz.f32 %d, 1.0, 1e-30", 0x3f7fffff},
      {"sub.rm.f32 %d, 1.0, 1.0", 0x80000000},
      {"mul.f32 %d, 0f7F800000, 0.0", 0x7fffffff},
      {"mul.rz.f32 %d, 1e30, 1e30", 0x7f7fffff},
      {"mul.ftz.f32 %d, 0f80800000, 0.5", 0x80000000},
      {"add.sat.f32 %d, 0f7FC00000, 1.0", 0},
      {"fma.rn.f32 %d, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
      {"div.rz.f32 %d, 1.0, 3.0", 0x3eaaaaaa},
      {"sqrt.rp.f32 %d, 2.0", 0x3fb504f4},
      {"ex2.approx.ftz.f32 %d, -130.0", 0},
      {"min.f32 %d, 0.0, -0.0", 0x80000000},
      {"max.f32 %d, 0f7FC00000, 1.0", 0x3f800000},
      {"max.NaN.f32 %d, 1.0, 0f7FC00000", 0x7fffffff},
      {"copysign.f32 %d, -2.0, 1.0", 0xbf800000},
      {"add.f16x2 %d, 0x3c007bff, 0x3c007bff", 0x40007c00},
      // The product is a tie, which the tiny addend breaks.
      {"fma.rn.bf16x2 %d, 0x3f883f88, 0x3f883f88, 0x00018001", 0x3f913f90},
  });
  expectResults<uint64_t>({
      {"add.rp.f64 %d, 1.0, 1e-300", 0x3ff0000000000001},
      {"add.rn.f64 %d, 1.0, 1e-300", 0x3ff0000000000000},
      {"rcp.approx.ftz.f64 %d, 3.0", 0x3fd5555500000000},
  });
}

TEST(Arithmetic, Choices) {
  expectResults({
      {"setp.lt.s32 %p, -1, 0; selp.b32 %d, 7, 8, %p", 7},
      {"setp.lo.u32 %p, -1, 0; selp.b32 %d, 7, 8, %p", 8},
      {"setp.eq.b16 %p, 0x10001, 1; not.pred %p, %p; selp.b32 %d, 7, 8, %p", 8},
      {"setp.ne.f32 %d, 0f7FC00000, 1.0", 0},
      {"setp.neu.f32 %d, 0f7FC00000, 1.0", 1},
      {"setp.gt.and.s32 %t|%d, 0, 1, !%p", 1},
      {"setp.gt.f16x2 %t|%d, 0x3c000000, 0", 1},
      {"set.le.f32.s32 %d, 1, 1", 0x3f800000},
      {"set.gt.u32.f16x2 %d, 0x3c000000, 0", 0xffff0000},
      {"slct.b32.f32 %d, 7, 8, -0.0", 7},
      {"testp.subnormal.f32 %d, 0f00000001", 1},
  });
}

TEST(Arithmetic, Conversions) {
  expectResults({
      {"cvt.s32.s8 %d, 0x180", 0xffffff80},
      {"cvt.sat.u8.s32 %d, -5", 0},
      {"cvt.rni.s32.f32 %d, 2.5", 2},
      {"cvt.rzi.s8.f32 %d, -1e30", 0xffffff80},
      {"cvt.rzi.s32.f32 %d, 0f7FC00000", 0},
      {"cvt.rzi.s32.f64 %d, 0d7FF8000000000000", 0x80000000},
      {"cvt.rmi.f32.f32 %d, -0.5", 0xbf800000},
      {"cvt.rn.f32.u64 %d, 0x8000008000000001", 0x5f000001},
      {"cvt.rm.f32.s32 %d, 0", 0},
      {"cvt.rn.f16.f32 %d, 65520.0", 0x7c00},
      {"cvt.rn.satfinite.f16.f32 %d, 65520.0", 0x7bff},
      {"cvt.rn.relu.bf16x2.f32 %d, 1.0, -1.0", 0x3f800000},
      {"cvt.f32.bf16 %d, 0x1bf80", 0xbf800000},
      {"cvt.rna.tf32.f32 %d, 0f3F801000", 0x3f802000},
      {"cvt.rn.satfinite.e4m3x2.f32 %d, 1e9, -1.0", 0x7eb8},
      {"cvt.rn.f16x2.e5m2x2 %d, 0x3c01", 0x3c000100},
  });
  expectResults<uint64_t>({
      {"cvt.rzi.u64.f32 %d, 0f7F800000", UINT64_MAX},
      {"cvt.rz.f64.u64 %d, -1", 0x43efffffffffffff},
  });
}

TEST(Arithmetic, EveryNarrowFloatSurvivesARoundTrip) {
  using enum ScalarType::Kind;
  for (ScalarType type :
       {ScalarType{Float, 16}, {BFloat, 16}, {E4M3, 8}, {E5M2, 8}})
    for (uint64_t bits = 0; bits >> type.bits == 0; ++bits) {
      double value = decodeFloat(type, bits);
      uint64_t nan = (1u << (type.bits - 1)) - 1;
      ASSERT_EQ(encodeFloat(type, value), value == value ? bits : nan);
    }
}

TEST(Arithmetic, LaneExchanges) {
  expectResults({
      {"shfl.sync.bfly.b32 %d, %lane, 4, 31, -1", 1, 5},
      {"shfl.sync.up.b32 %d, %lane, 2, 0x1800, -1", 9, 9},
      {"shfl.sync.up.b32 %d, %lane, 2, 0x1800, -1", 8, 10},
      {"shfl.sync.down.b32 %t|%d, %lane, 1, 31, -1", 0, 31},
      {"shfl.sync.idx.b32 %d, %lane, 3, 0x181f, -1", 19, 17},
      {"setp.lt.u32 %p, %lane, 4; vote.sync.ballot.b32 %d, !%p, -1",
       0xfffffff0},
      {"setp.lt.u32 %p, %lane, 4; vote.sync.uni.pred %d, %p, -1", 0},
      {"redux.sync.add.u32 %d, %lane, -1", 496},
      {"elect.sync _|%d, -1", 1, 0},
      {"elect.sync _|%d, -1", 0, 1},
  });
}

TEST(Arithmetic, LeavesOtherLanesAlone) {
  EXPECT_EQ(run("add.u32 %d, %lane, 1", 6), (Lanes{0, 2, 3}));
  EXPECT_EQ(run("redux.sync.max.u32 %d, %lane, 6", 6), (Lanes{0, 2, 2}));
  EXPECT_EQ(run("activemask.b32 %d", 6), (Lanes{0, 6, 6}));
}

TEST(Arithmetic, RefusesMalformedInstructions) {
  for (const char *code :
       {"add %d, 1, 2", "add.s32 %d, 1", "add.s32 1, 1, 2", "mul.s32 %d, 1, 2",
        "mul.wide.s64 %d, 1, 2", "fma.f32 %d, 1, 2, 3", "shl.f32 %d, 1, 2",
        "setp.ltu.s32 %p, 1, 2", "setp.lt.s32 %p|1, 1, 2",
        "cvt.s32.f32 %d, 1.0", "cvt.f16.f32 %d, 1.0",
        "shfl.idx.b32 %d, 1, 2, 3"})
    EXPECT_FALSE(run(code)) << code;
}
