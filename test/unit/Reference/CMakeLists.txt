heddle_unittest(ReferenceTests
  CheckTest.cpp
  LanguageTest.cpp
  Problem.cpp
  WorkloadTest.cpp
  LINK HeddleReference)
