heddle_unittest(EmulatorTests
  ArithmeticTest.cpp
  MatrixTest.cpp
  ParserTest.cpp
  LINK HeddleEmulator)
if(TARGET EmulatorTests)
  target_include_directories(EmulatorTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Emulator)
endif()
