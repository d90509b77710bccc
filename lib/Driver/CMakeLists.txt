heddle_library(HeddleDriver
  Arguments.cpp
  KernelFile.cpp
  Output.cpp
  Placement.cpp
  Runner.cpp
  Timing.cpp
  Verdict.cpp
  Work.cpp
  LINK HeddleCompiler HeddleFrontend HeddleReference HeddleRuntime HeddleTensors)
