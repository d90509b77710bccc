heddle_unittest(DriverTests DriverTest.cpp SabotageTest.cpp LINK HeddleDriver)
