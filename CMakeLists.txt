cmake_minimum_required(VERSION 3.22)

# Code that is mostly calls into MLIR gains little from more than -O1, and takes
# much longer to compile. heddle_library raises the level where it matters.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "Release flags for C++")

if(SKBUILD)
  include(cmake/HeddleWheelToolchain.cmake)
endif()

project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(HEDDLE_BUILD_TESTS "Build the tests" ON)
option(HEDDLE_ENABLE_ASSERTIONS "Keep assertions in every build type" ON)
set(HEDDLE_CACHE_DIR $ENV{HOME}/.cache/heddle CACHE PATH
  "Where ./dev keeps the tools that it installs")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(HeddleLLVM)
include(HeddleCuda)
include(HeddleTargets)

add_subdirectory(dialects)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(bench)
include(HeddleInstall)
if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
