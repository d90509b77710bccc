# Finds the test tools. Each kind of test is left out, with a message, when its
# tool is missing.

find_package(GTest CONFIG QUIET)
if(NOT TARGET GTest::gmock)
  message(STATUS "GoogleTest and GoogleMock not found: the unit tests are off")
endif()

find_program(HEDDLE_LIT NAMES lit lit-22 llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(HEDDLE_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(HEDDLE_PYTHON python3 HINTS ${HEDDLE_CACHE_DIR}/venv/bin
  DOC "The Python that tests run; it needs NumPy")

set(HEDDLE_UNITTEST_DIR ${PROJECT_BINARY_DIR}/unittests)
file(MAKE_DIRECTORY ${HEDDLE_UNITTEST_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples
  SYMBOLIC)

# heddle_unittest(<name> <source>... LINK <library>...)
function(heddle_unittest name)
  if(NOT TARGET GTest::gmock)
    return()
  endif()
  heddle_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE HeddleTestMain)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_UNITTEST_DIR})
endfunction()
