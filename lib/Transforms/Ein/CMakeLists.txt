heddle_passes(Ein include/heddle/Transforms/Ein/Passes.td)

heddle_library(HeddleEinTransforms
  ExpandScalars.cpp
  Numerics.cpp
  LINK HeddleEin MLIRMathDialect MLIRPass MLIRSCFDialect MLIRTransformUtils
  DEPENDS HeddleEinPassesIncGen)
