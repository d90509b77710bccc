heddle_library(HeddleRuntime NO_LLVM
  Assumptions.cpp
  Call.cpp
  ElementType.cpp
  Overlap.cpp
  SizeExpr.cpp)
