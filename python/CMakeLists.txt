# The package `heddle`, importable from <build>/python. The install component
# `python` is what a wheel holds.

find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "Building the wheel needs Python's headers")
  endif()
  message(STATUS "Python's headers not found: the Python package is off")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/heddle)
set(library $<TARGET_SONAME_FILE_NAME:heddle_shared>)

add_library(heddle_python MODULE
  native/Launch.cpp native/Module.cpp native/Scalars.cpp native/TorchCall.cpp)
target_compile_definitions(heddle_python PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(heddle_python PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(heddle_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(heddle_python PRIVATE HeddleOptions heddle_shared)
target_link_options(heddle_python PRIVATE -static-libstdc++ -static-libgcc
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(heddle_python PROPERTIES
  OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
add_custom_command(TARGET heddle_python POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink
    $<TARGET_FILE:heddle_shared> ${package}/${library})
set_property(GLOBAL APPEND PROPERTY HEDDLE_PROGRAMS heddle_python)

file(GLOB sources CONFIGURE_DEPENDS heddle/*.py heddle/*.pyi heddle/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS heddle_python LIBRARY DESTINATION heddle ${component})
install(FILES ${sources} DESTINATION heddle ${component})
# A wheel cannot hold links, so the library goes in under the name that loads it.
install(PROGRAMS $<TARGET_FILE:heddle_shared> DESTINATION heddle
  RENAME ${library} ${component})
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND \"${CMAKE_STRIP}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/heddle/${library}\")"
  ${component})
