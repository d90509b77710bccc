# How Heddle's libraries and programs are declared.

add_library(HeddleOptions INTERFACE)
target_include_directories(HeddleOptions INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/dialects)
target_include_directories(HeddleOptions SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/dialects)
target_compile_options(HeddleOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections)
target_link_options(HeddleOptions INTERFACE -Wl,--gc-sections -Wl,--as-needed)

# This is safe beside an LLVM built without assertions, because its class layouts
# follow LLVM_ENABLE_ABI_BREAKING_CHECKS. The exception is llvm::Statistic, so
# passes must not declare statistics.
if(HEDDLE_ENABLE_ASSERTIONS)
  target_compile_options(HeddleOptions INTERFACE -UNDEBUG)
endif()

# The libraries that loop over tensor elements or sit on the launch path.
set(HEDDLE_HOT_DIRECTORIES
  lib/Emulator lib/Kernel lib/Reference lib/Runtime lib/Tensors)
list(TRANSFORM HEDDLE_HOT_DIRECTORIES PREPEND ${PROJECT_SOURCE_DIR}/)

# heddle_library(<name> <source>... [NO_LLVM] [LINK <library>...]
#                [DEPENDS <generated headers>...])
# NO_LLVM keeps LLVM's headers off the include path.
function(heddle_library name)
  cmake_parse_arguments(arg "NO_LLVM" "" "LINK;DEPENDS" ${ARGN})
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC HeddleOptions ${arg_LINK})
  if(NOT arg_NO_LLVM)
    target_link_libraries(${name} PUBLIC HeddleLLVMHeaders LLVMSupport)
  endif()
  if(CMAKE_CURRENT_SOURCE_DIR IN_LIST HEDDLE_HOT_DIRECTORIES)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O3>)
  endif()
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
endfunction()

# heddle_program(<name> <source>... LINK <library>...)
function(heddle_program name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE HeddleOptions ${arg_LINK})
  set_property(GLOBAL APPEND PROPERTY HEDDLE_PROGRAMS ${name})
endfunction()
