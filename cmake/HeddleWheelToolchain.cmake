# Makes pip's build use the compiler and the object cache of ./dev, if present.

find_program(HEDDLE_CLANG clang-22)
find_program(HEDDLE_CLANGXX clang++-22)
if(HEDDLE_CLANG AND HEDDLE_CLANGXX)
  set(CMAKE_C_COMPILER ${HEDDLE_CLANG} CACHE FILEPATH "The C compiler")
  set(CMAKE_CXX_COMPILER ${HEDDLE_CLANGXX} CACHE FILEPATH "The C++ compiler")
  find_program(HEDDLE_LLD ld.lld-22)
  if(HEDDLE_LLD)
    add_link_options(-fuse-ld=lld-22)
  endif()
endif()

find_program(HEDDLE_CCACHE ccache)
if(HEDDLE_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} ${HEDDLE_CCACHE})
endif()
