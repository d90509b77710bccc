# Finds the test tools. Each kind of test is left out, with a message, when its
# tool is missing.

find_package(GTest CONFIG QUIET)
if(NOT TARGET GTest::gmock_main)
  message(STATUS "GoogleTest and GoogleMock not found: the unit tests are off")
endif()

find_program(HEDDLE_LIT NAMES lit lit-22 llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(HEDDLE_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(HEDDLE_PYTHON python3 HINTS ${HEDDLE_CACHE_DIR}/venv/bin
  DOC "The Python that tests run; it needs NumPy")

set(HEDDLE_UNITTEST_DIR ${PROJECT_BINARY_DIR}/unittests)
file(MAKE_DIRECTORY ${HEDDLE_UNITTEST_DIR})

# heddle_unittest(<name> <source>... LINK <library>...)
function(heddle_unittest name)
  if(NOT TARGET GTest::gmock_main)
    return()
  endif()
  heddle_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  target_compile_definitions(${name} PRIVATE
    HEDDLE_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_UNITTEST_DIR})
endfunction()
