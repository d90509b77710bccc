heddle_library(HeddleRuntime NO_LLVM
  Assumptions.cpp
  Binding.cpp
  Call.cpp
  CudaDevice.cpp
  CudaDriver.cpp
  ElementType.cpp
  Executor.cpp
  Overlap.cpp
  PlanCheck.cpp
  PlanFormat.cpp
  SizeExpr.cpp
  LINK ${CMAKE_DL_LIBS})
target_include_directories(HeddleRuntime SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE_DIR})
