heddle_library(HeddleLayout Constructors.cpp Layout.cpp)
