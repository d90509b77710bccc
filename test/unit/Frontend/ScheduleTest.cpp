//===- ScheduleTest.cpp - Schedules as typed values -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checked.h"

using namespace heddle;
using namespace heddle::test;
using ast::Schedule;

static constexpr const char *matmul =
    R"(kernel mm(A: f32[M, K], B: f32[K, N]) -> (C: f32[M, N]) {
  let T[i, j] = sum[k](A[i, k] * B[k, j]); C[i, j] = T[i, j] }
)";

TEST(Schedule, HoldsEveryDirective) {
  Checked kernel(std::string(matmul) + R"(schedule mm {
  tile i = 128, j = 64,
  tile k = 32
  registers i = 8; warps i = 2, j = 4; split k = 3
  shared A, B pad 8 transposed
  shared T pad
  shared C swizzle
  vector 4; prefetch 3; group 16; cluster 2
  reorder on; persist off; stream on; heuristic off
  mma sync; copy tma; inline T
})");
  const Schedule *schedule = kernel->scheduleFor("sm_80");
  ASSERT_NE(schedule, nullptr);
  using testing::_;
  using testing::ElementsAre;
  using testing::FieldsAre;
  using testing::Optional;
  using enum Schedule::Arrangement;
  EXPECT_THAT(schedule->tile,
              ElementsAre(FieldsAre("i", 128, _), FieldsAre("j", 64, _),
                          FieldsAre("k", 32, ast::Location{5, 8})));
  EXPECT_THAT(schedule->registers, ElementsAre(FieldsAre("i", 8, _)));
  EXPECT_THAT(schedule->warps,
              ElementsAre(FieldsAre("i", 2, _), FieldsAre("j", 4, _)));
  EXPECT_THAT(schedule->split, ElementsAre(FieldsAre("k", 3, _)));
  EXPECT_THAT(schedule->shared,
              ElementsAre(FieldsAre("A", Pad, 8, true, _),
                          FieldsAre("B", Pad, 8, true, _),
                          FieldsAre("T", Pad, 0, false, _),
                          FieldsAre("C", Swizzle, 0, false, _)));
  EXPECT_THAT(schedule->placements,
              ElementsAre(FieldsAre("T", Schedule::Place::Inline, _)));
  EXPECT_THAT(schedule->vector, Optional(FieldsAre(4, ast::Location{10, 3})));
  EXPECT_THAT(schedule->prefetch, Optional(FieldsAre(3, _)));
  EXPECT_THAT(schedule->group, Optional(FieldsAre(16, _)));
  EXPECT_THAT(schedule->cluster, Optional(FieldsAre(2, _)));
  EXPECT_THAT(schedule->reorder, Optional(FieldsAre(true, _)));
  EXPECT_THAT(schedule->persist, Optional(FieldsAre(false, _)));
  EXPECT_THAT(schedule->stream, Optional(FieldsAre(true, _)));
  EXPECT_THAT(schedule->heuristic, Optional(FieldsAre(false, _)));
  EXPECT_THAT(schedule->mma, Optional(FieldsAre(Schedule::Mma::Sync, _)));
  EXPECT_THAT(schedule->copy, Optional(FieldsAre(Schedule::Copy::Tma, _)));
}

TEST(Schedule, SpreadsAReductionAndReservesNoWord) {
  Checked kernel(R"(kernel total(stream: f32[M, N]) -> (y: f32[M]) {
  y[i] = sum[cluster](stream[i, cluster]) }
schedule total {
  tile cluster = 1024; registers cluster = 8; warps cluster = 4
  shared stream; cluster 4; stream off
})");
  const Schedule *schedule = kernel->scheduleFor("sm_90a");
  ASSERT_NE(schedule, nullptr);
  using testing::_;
  using testing::ElementsAre;
  using testing::FieldsAre;
  using testing::Optional;
  EXPECT_THAT(schedule->tile, ElementsAre(FieldsAre("cluster", 1024, _)));
  EXPECT_THAT(schedule->registers, ElementsAre(FieldsAre("cluster", 8, _)));
  EXPECT_THAT(schedule->warps, ElementsAre(FieldsAre("cluster", 4, _)));
  EXPECT_THAT(schedule->cluster, Optional(FieldsAre(4, _)));
  EXPECT_THAT(schedule->stream, Optional(FieldsAre(false, _)));
}

TEST(Schedule, IsChosenByArchitecture) {
  Checked kernel(std::string("schedule mm {}\nschedule mm for sm_90 "
                             "{}\nschedule mm for sm_80 {}\n") +
                 matmul);
  ASSERT_EQ(kernel->schedules.size(), 3U);
  EXPECT_EQ(kernel->scheduleFor("sm_90a")->architecture, "sm_90");
  EXPECT_EQ(kernel->scheduleFor("sm_80")->architecture, "sm_80");
  EXPECT_EQ(kernel->scheduleFor("sm_86")->architecture, "");
  EXPECT_EQ(Checked(std::string(matmul) + "schedule mm for sm_90a {}")
                ->scheduleFor("sm_80"),
            nullptr);
}
