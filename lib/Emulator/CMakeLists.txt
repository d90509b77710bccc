find_package(Threads REQUIRED)

heddle_library(HeddleEmulator NO_LLVM
  Arithmetic.cpp
  Bits.cpp
  Choice.cpp
  Control.cpp
  Conversion.cpp
  Copies.cpp
  Counters.cpp
  Decoder.cpp
  Emulator.cpp
  FloatArithmetic.cpp
  Floats.cpp
  Integer.cpp
  LaneExchange.cpp
  Lexer.cpp
  Machine.cpp
  Matrix.cpp
  Memory.cpp
  MemoryInstructions.cpp
  Parser.cpp
  Races.cpp
  Sanitizer.cpp
  Symbols.cpp
  WarpMatrix.cpp
  WarpgroupMatrix.cpp
  Wmma.cpp
  LINK HeddleRuntime Threads::Threads)
# Each instruction rounds as PTX says, whatever the host could fuse.
target_compile_options(HeddleEmulator PRIVATE -ffp-contract=off)
