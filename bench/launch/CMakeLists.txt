# heddle_client(<name> <source>...)
# A program that uses libheddle and the driver as an application would.
function(heddle_client name)
  heddle_program(${name} ${ARGN} LINK heddle_shared ${CMAKE_DL_LIBS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench/launch)
  target_include_directories(${name} SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE_DIR})
  set_target_properties(${name} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib)
endfunction()

heddle_client(heddle-launch-cost LaunchCost.cpp)
