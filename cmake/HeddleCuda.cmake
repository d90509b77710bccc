# Finds the two CUDA files that the build needs. Nothing of CUDA is linked.

set(HEDDLE_CUDA_ROOT "" CACHE PATH "A CUDA toolkit, or NVIDIA's wheels unpacked")
set(cuda_roots ${HEDDLE_CUDA_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda)

find_path(HEDDLE_CUDA_INCLUDE_DIR cuda.h
  HINTS ${cuda_roots} PATH_SUFFIXES include REQUIRED)
find_file(HEDDLE_LIBDEVICE libdevice.10.bc
  HINTS ${cuda_roots} PATH_SUFFIXES nvvm/libdevice REQUIRED)
