heddle_library(HeddleAnalysis Contraction.cpp Dependences.cpp Integers.cpp
  LINK HeddleTile MLIRInferIntRangeCommon MLIRDialectUtils MLIRTransformUtils)
