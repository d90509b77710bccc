# Finds LLVM and MLIR 22, and links both statically, so that the programs run
# on machines that have neither.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Heddle needs LLVM and MLIR 22, but found "
    "${LLVM_PACKAGE_VERSION}; set MLIR_DIR to <prefix>/lib/cmake/mlir")
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Distributions make the MLIR archives depend on the shared libLLVM, and
# LLVMSupport on shared libraries that a user's machine may lack.
llvm_map_components_to_libnames(llvm_archives
  Support Core Analysis AsmParser BitReader BitWriter IRReader TransformUtils
  FrontendOpenMP Remarks Target TargetParser)
find_library(HEDDLE_ZLIB_ARCHIVE libz.a)
get_directory_property(imported_targets IMPORTED_TARGETS)
foreach(target IN LISTS imported_targets)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  if(NOT libraries OR NOT target MATCHES "^(MLIR|LLVM).")
    continue()
  endif()
  list(TRANSFORM libraries REPLACE "^LLVM$" "${llvm_archives}")
  list(FILTER libraries EXCLUDE REGEX "libz3")
  if(TARGET zstd::libzstd_static)
    list(TRANSFORM libraries REPLACE "libzstd_shared" "libzstd_static")
  endif()
  if(HEDDLE_ZLIB_ARCHIVE)
    list(TRANSFORM libraries REPLACE "^ZLIB::ZLIB$" ${HEDDLE_ZLIB_ARCHIVE})
  endif()
  set_target_properties(${target} PROPERTIES
    INTERFACE_LINK_LIBRARIES "${libraries}")
endforeach()

add_library(HeddleLLVMHeaders INTERFACE)
target_include_directories(HeddleLLVMHeaders SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(HeddleLLVMHeaders INTERFACE -fno-rtti)
endif()
