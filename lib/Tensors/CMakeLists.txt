heddle_library(HeddleTensors
  Elements.cpp
  Fill.cpp
  HostTensor.cpp
  Npy.cpp
  NpyHeader.cpp
  Text.cpp
  Traversal.cpp
  LINK HeddleRuntime)
