heddle_passes(Ein include/heddle/Transforms/Ein/Passes.td)

heddle_library(HeddleEinTransforms
  ExpandScalars.cpp
  Fuse.cpp
  HoistFactors.cpp
  HoistReductions.cpp
  Numerics.cpp
  SplitReductions.cpp
  Stages.cpp
  Tidy.cpp
  LINK HeddleEin MLIRMathDialect MLIRPass MLIRSCFDialect MLIRTransforms
  DEPENDS HeddleEinPassesIncGen)
