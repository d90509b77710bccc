heddle_unittest(JitTests JitTest.cpp LINK HeddleJit)
