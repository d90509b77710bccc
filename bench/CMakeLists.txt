heddle_program(heddle-vs-cublas Cublas.cpp Gemm.cpp VsCublas.cpp
  LINK HeddleDriver ${CMAKE_DL_LIBS})
add_subdirectory(launch)
