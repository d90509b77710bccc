# cmake -S examples/embedding -B out -DCMAKE_PREFIX_PATH=<where Heddle is installed>
cmake_minimum_required(VERSION 3.22)
project(HeddleEmbedding C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Heddle REQUIRED)
find_program(HEDDLE_PROGRAM heddle REQUIRED)

add_executable(jit jit.cpp)
target_link_libraries(jit Heddle::heddle)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/../sgemm.hed)
add_custom_command(OUTPUT kernels.h kernels.o
  COMMAND ${HEDDLE_PROGRAM} compile ${source} --emit lib -o kernels
  DEPENDS ${source} VERBATIM)
add_executable(ahead_of_time ahead_of_time.c kernels.h kernels.o)
target_include_directories(ahead_of_time PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ahead_of_time Heddle::runtime)

# This one calls the driver itself.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cuda_driver)
  add_executable(streams streams.cpp)
  target_link_libraries(streams Heddle::heddle CUDA::cuda_driver)
endif()
