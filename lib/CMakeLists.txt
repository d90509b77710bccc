# heddle_passes(<Name> <path to Passes.td, from the project's root>)
# Generates Passes.h.inc, with register<Name>Passes, at the same path in the
# build tree. Its target is Heddle<Name>PassesIncGen.
function(heddle_passes Name definitions)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/${definitions})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  cmake_path(REPLACE_EXTENSION definitions h.inc OUTPUT_VARIABLE header)
  cmake_path(GET header PARENT_PATH directory)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  file(RELATIVE_PATH header ${CMAKE_CURRENT_BINARY_DIR}
    ${PROJECT_BINARY_DIR}/${header})
  mlir_tablegen(${header} -gen-pass-decls -name ${Name} ${includes})
  add_public_tablegen_target(Heddle${Name}PassesIncGen)
endfunction()

# A library may link only those above it.
add_subdirectory(Runtime)
add_subdirectory(Frontend)
add_subdirectory(Tensors)
add_subdirectory(Reference)
add_subdirectory(Transforms/Ein)
add_subdirectory(Conversion/SourceToEin)
add_subdirectory(Sass)
if(TARGET HeddleCompiler)
  add_subdirectory(Driver)
endif()
