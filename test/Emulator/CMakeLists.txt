if(TARGET HeddleEmulator)
  heddle_program(heddle-probe Probe.cpp LINK HeddleEmulator HeddleRuntime)
endif()
