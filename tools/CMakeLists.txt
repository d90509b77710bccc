add_subdirectory(heddle-opt)
