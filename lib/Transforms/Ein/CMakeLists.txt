heddle_passes(Ein include/heddle/Transforms/Ein/Passes.td)

heddle_library(HeddleEinTransforms
  Approximate.cpp
  ExpandScalars.cpp
  FindScans.cpp
  Fuse.cpp
  HoistFactors.cpp
  HoistReductions.cpp
  Hoisting.cpp
  MergeReductions.cpp
  MergeStages.cpp
  Numerics.cpp
  PackOperands.cpp
  SimplifyWindows.cpp
  SpeculateContractions.cpp
  SpeculateReads.cpp
  SplitReductions.cpp
  SpreadScatters.cpp
  Stages.cpp
  Tidy.cpp
  LINK HeddleSchedule MLIRMathDialect MLIRPass MLIRSCFDialect MLIRTransforms
  DEPENDS HeddleEinPassesIncGen)
