heddle_passes(Ein include/heddle/Transforms/Ein/Passes.td)

heddle_library(HeddleEinTransforms
  ExpandScalars.cpp
  Fuse.cpp
  HoistFactors.cpp
  HoistReductions.cpp
  Numerics.cpp
  SpeculateContractions.cpp
  SplitReductions.cpp
  Stages.cpp
  Tidy.cpp
  LINK HeddleAnalysis MLIRMathDialect MLIRPass MLIRSCFDialect MLIRTransforms
  DEPENDS HeddleEinPassesIncGen)
