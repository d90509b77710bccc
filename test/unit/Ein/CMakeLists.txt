heddle_unittest(EinTests ImportTest.cpp Interpreter.cpp NumericsTest.cpp
  LINK HeddleReference HeddleSourceToEin HeddleTensors MLIRParser)
