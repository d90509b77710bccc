heddle_library(HeddleAot
  Header.cpp
  Library.cpp
  Object.cpp
  Variants.cpp
  LINK HeddleCompiler HeddleFrontend HeddleRuntime)
