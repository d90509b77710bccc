# heddle_shared_library(<target> <file name> <exported name> <library>...)
# Exports the C functions of the libraries and nothing else, so that the LLVM and
# the C++ library inside never meet other copies in a process.
function(heddle_shared_library target file_name exported_name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} SHARED)
  add_library(Heddle::${exported_name} ALIAS ${target})
  foreach(library IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${library}>)
  endforeach()
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # It is never unloaded: the driver and other threads may still refer to it.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${exports},--exclude-libs=ALL,-Bsymbolic
    LINKER:--no-undefined "LINKER:SHELL:-z nodelete")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    EXPORT_NAME ${exported_name}
    SOVERSION 0
    LINKER_LANGUAGE CXX
    LINK_DEPENDS ${exports}
    SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set_property(GLOBAL APPEND PROPERTY HEDDLE_PROGRAMS ${target})
endfunction()

heddle_shared_library(heddle_runtime heddle_runtime runtime HeddleKernel)
heddle_shared_library(heddle_shared heddle heddle HeddleKernel HeddleJit)
