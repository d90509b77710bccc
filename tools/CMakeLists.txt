add_subdirectory(heddle-opt)
add_subdirectory(heddle)
