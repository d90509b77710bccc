heddle_program(heddle-probe Probe.cpp LINK HeddleEmulator HeddleRuntime)
