add_subdirectory(heddle-opt)
if(TARGET HeddleCompiler)
  add_subdirectory(heddle)
endif()
