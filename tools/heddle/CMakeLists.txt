heddle_program(heddle
  BenchCommand.cpp
  CompileCommand.cpp
  DevicesCommand.cpp
  Main.cpp
  Options.cpp
  RunCommand.cpp
  TuneCommand.cpp
  LINK HeddleAot HeddleDriver HeddleJit HeddleSass)
target_compile_definitions(heddle PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
