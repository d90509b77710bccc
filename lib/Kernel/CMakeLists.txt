heddle_library(HeddleKernel NO_LLVM
  Api.cpp
  Arguments.cpp
  Context.cpp
  GpuLauncher.cpp
  HostLauncher.cpp
  Precompiled.cpp
  Recipe.cpp
  Variants.cpp
  LINK HeddleRuntime HeddleEmulator)
target_include_directories(HeddleKernel PRIVATE ../Runtime)
target_include_directories(HeddleKernel SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE_DIR})
set_property(SOURCE Api.cpp PROPERTY
  COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")
