if(TARGET HeddleDriver)
  heddle_unittest(DriverTests DriverTest.cpp LINK HeddleDriver)
endif()
