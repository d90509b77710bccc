heddle_library(HeddleTensors
  Elements.cpp
  Fill.cpp
  HostTensor.cpp
  Npy.cpp
  NpyHeader.cpp
  Text.cpp
  Traversal.cpp
  LINK HeddleRuntime)

# The conversion loops need the vectoriser.
target_compile_options(HeddleTensors PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
