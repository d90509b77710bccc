# This links the mock driver as CudaDeviceTests does.
heddle_unittest(KernelTests KernelTest.cpp
  LINK HeddleKernel HeddleMockCuda -Wl,--disable-new-dtags)

heddle_unittest(PlanFormatTests PlanFormatTest.cpp LINK HeddleKernel)
