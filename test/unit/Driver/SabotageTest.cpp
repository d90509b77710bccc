//===- SabotageTest.cpp - Broken PTX must be reported ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each case takes one needed thing out of the compiler's own PTX.
//
//===----------------------------------------------------------------------===//

#include "../Runtime/Testing.h"
#include "heddle/Driver/Emulation.h"

#include "llvm/Support/Regex.h"

namespace heddle::testing {
namespace {
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Sabotage {
  const char *name;
  /// A file of examples/ladder.
  const char *rung;
  /// The first match in the PTX is replaced.
  const char *pattern, *replacement;
  /// The patterns that the report's place and its words must match.
  const char *place, *finding;
};

// Line 3 of every rung, where C, the sum, A and B are at columns 3, 13, 20, 30.
constexpr const char *statement = "  C[i, j] = sum[k](A[i, k] * B[k, j])";

// A read that overtakes the first write finds memory uninitialised.
const Sabotage sabotages[] = {
    {"Barrier", "10-swizzle.hed", "bar.sync[^;]*;", "", "3:(13|20|30)",
     "race|uninitialised"},
    {"CopyWait", "14-stages.hed", "cp.async.wait_group[^;]*;", "",
     "3:(13|20|30)", "cp.async"},
    {"WgmmaWait", "12-wgmma.hed", "wgmma.wait_group[^;]*;", "",
     "3:(3|13|20|30)", "wgmma"},
    {"MbarrierWait", "15-tma.hed", "mbarrier.try_wait[^%]*(%p[0-9]+)[^;]*;",
     "setp.eq.u32 \\1, 0, 0;", "3:(13|20|30)", "mbarrier|uninitialised"},
    {"ProxyFence", "12-wgmma.hed", "fence.proxy.async[^;]*;", "", "3:13",
     "fence"},
    {"LoadMask", "10-swizzle.hed", "@%p[0-9]+ ld.global", "ld.global", "3:20",
     "bounds"},
    {"StoreMask", "10-swizzle.hed", "@%p[0-9]+ st.global", "st.global", "3:3",
     "bounds"},
};

class SabotageTest : public ::testing::TestWithParam<Sabotage> {};

TEST_P(SabotageTest, IsReportedAtItsLineUnderEverySeed) {
  const Sabotage &sabotage = GetParam();
  std::string path = concat(HEDDLE_EXAMPLES_DIR "/ladder/", sabotage.rung);
  Result<KernelFile> file = KernelFile::load(path, "");
  ASSERT_EQ(errorOf(file), "ok");
  Result<Arguments> arguments = makeArguments(
      *file, {.sizes = {{"M", 132}, {"N", 72}, {"K", 200}}, .random = true});
  ASSERT_EQ(errorOf(arguments), "ok");
  Result<Plan> plan = compileToPlan(file->request(
      "sm_90a", assumeCall(file->signature(), arguments->call(), {}), nullptr));
  ASSERT_EQ(errorOf(plan), "ok");

  Plan broken = *plan;
  std::string &ptx = broken.variants.front().ptx;
  llvm::Regex pattern(sabotage.pattern);
  ASSERT_TRUE(pattern.match(ptx));
  ptx = pattern.sub(sabotage.replacement, ptx);

  for (uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(concat("seed ", seed));
    EXPECT_EQ(errorOf(EmulatorRunner(*file, *plan, *arguments, seed).run()),
              "ok");
    std::string report =
        errorOf(EmulatorRunner(*file, broken, *arguments, seed).run());
    ASSERT_THAT(report, StartsWith(path));
    report.erase(0, path.size());
    EXPECT_THAT(report,
                ContainsRegex(concat("^:", sabotage.place, ": error: ")));
    EXPECT_THAT(report, ContainsRegex(sabotage.finding));
    EXPECT_THAT(report, HasSubstr(concat("\n", statement, "\n")));
    EXPECT_THAT(report, ContainsRegex("\n +\\^"));
  }
}

INSTANTIATE_TEST_SUITE_P(Removing, SabotageTest, ::testing::ValuesIn(sabotages),
                         [](const auto &info) { return info.param.name; });

} // namespace
} // namespace heddle::testing
