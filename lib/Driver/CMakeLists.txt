heddle_library(HeddleDriver
  Arguments.cpp
  Emulation.cpp
  KernelFile.cpp
  Output.cpp
  Placement.cpp
  Runner.cpp
  Timing.cpp
  Verdict.cpp
  Work.cpp
  LINK HeddleCompiler HeddleEmulator HeddleFrontend HeddleReference HeddleRuntime
       HeddleTensors)
