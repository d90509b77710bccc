# A stand-in for the driver. The tests in test/CLI use it too.
add_library(HeddleMockCuda SHARED MockCuda.cpp)
target_link_libraries(HeddleMockCuda PRIVATE HeddleOptions)
target_include_directories(HeddleMockCuda SYSTEM PUBLIC ${HEDDLE_CUDA_INCLUDE_DIR})
set_target_properties(HeddleMockCuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/mock-cuda)

heddle_unittest(RuntimeTests
  AssumptionsTest.cpp
  CallTest.cpp
  ExecutorTest.cpp
  SizeExprTest.cpp
  LINK HeddleRuntime)

# Linking the mock makes it the libcuda.so.1 that the runtime opens, and the
# old kind of run path keeps LD_LIBRARY_PATH from putting a real one first.
heddle_unittest(CudaDeviceTests CudaDeviceTest.cpp
  LINK HeddleRuntime HeddleMockCuda -Wl,--disable-new-dtags)
