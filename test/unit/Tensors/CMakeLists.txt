heddle_unittest(TensorsTests
  ElementsTest.cpp
  HostTensorTest.cpp
  NpyTest.cpp
  LINK HeddleTensors)
