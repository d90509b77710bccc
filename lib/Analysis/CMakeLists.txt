heddle_library(HeddleAnalysis
  Contraction.cpp
  Dependences.cpp
  Integers.cpp
  Sweeps.cpp
  LINK HeddleTile MLIRSCFDialect MLIRInferIntRangeCommon MLIRDialectUtils MLIRTransformUtils)
