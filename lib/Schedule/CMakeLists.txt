heddle_passes(Schedule include/heddle/Schedule/Passes.td)

heddle_library(HeddleSchedule
  Architecture.cpp
  Candidate.cpp
  ChooseSchedule.cpp
  Distribution.cpp
  Limits.cpp
  PlanContraction.cpp
  PlanSweeps.cpp
  Proposals.cpp
  Rows.cpp
  Schedule.cpp
  LINK HeddleAnalysis MLIRLoopLikeInterface MLIRPass
  DEPENDS HeddleSchedulePassesIncGen)
