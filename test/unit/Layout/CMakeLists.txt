heddle_unittest(LayoutTests
  LayoutTest.cpp
  RegistersTest.cpp
  SharedTest.cpp
  LINK HeddleLayout)
