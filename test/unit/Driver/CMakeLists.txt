heddle_unittest(DriverTests DriverTest.cpp LINK HeddleDriver)
