include(HeddleTesting)
add_subdirectory(Emulator)
add_subdirectory(Kernel)
add_subdirectory(unit)

if(NOT HEDDLE_LIT OR NOT HEDDLE_FILECHECK OR NOT HEDDLE_PYTHON)
  message(STATUS "lit, FileCheck or Python not found: check-heddle is off")
  return()
endif()

cmake_path(GET HEDDLE_FILECHECK PARENT_PATH HEDDLE_LLVM_TOOLS_DIR)
foreach(tool HEDDLE_PTXAS HEDDLE_NVDISASM)
  if(NOT ${tool})
    set(${tool} "")
  endif()
endforeach()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)

set(run_lit ${HEDDLE_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(check-heddle COMMAND ${run_lit} USES_TERMINAL
  COMMENT "Running the lit and unit tests")
get_property(programs GLOBAL PROPERTY HEDDLE_PROGRAMS)
if(programs)
  add_dependencies(check-heddle ${programs})
endif()
add_test(NAME heddle COMMAND ${run_lit})

# Distributions give lit a versioned name, or keep it off the path.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${HEDDLE_LIT} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lit SYMBOLIC)
