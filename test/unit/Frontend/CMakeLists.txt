heddle_unittest(FrontendTests
  BoundsTest.cpp
  ScheduleTest.cpp
  SignatureTest.cpp
  SyntaxTest.cpp
  TypesTest.cpp
  LINK HeddleFrontend)
