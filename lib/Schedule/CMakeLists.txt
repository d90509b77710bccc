heddle_passes(Schedule include/heddle/Schedule/Passes.td)

heddle_library(HeddleSchedule
  Architecture.cpp
  Candidate.cpp
  ChooseSchedule.cpp
  Limits.cpp
  PlanContraction.cpp
  PlanPointwise.cpp
  Schedule.cpp
  LINK HeddleAnalysis MLIRLoopLikeInterface MLIRPass
  DEPENDS HeddleSchedulePassesIncGen)
