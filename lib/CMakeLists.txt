# A library may link only those above it.
add_subdirectory(Runtime)
add_subdirectory(Tensors)
