heddle_unittest(EinTests Interpreter.cpp NumericsTest.cpp
  LINK HeddleEinTransforms MLIRParser)
