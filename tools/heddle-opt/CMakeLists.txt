heddle_program(heddle-opt heddle-opt.cpp
  LINK HeddleEinTransforms MLIROptLib MLIRTransforms)
