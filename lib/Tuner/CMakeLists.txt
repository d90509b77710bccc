heddle_library(HeddleTuner
  Comparison.cpp
  CompilerPool.cpp
  Testbed.cpp
  Tuner.cpp
  LINK HeddleCompiler HeddleDriver HeddleTensors)
