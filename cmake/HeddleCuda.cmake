# Finds the pieces of CUDA that the build and the tests need, each by itself,
# because toolkits are often installed in part. Nothing of CUDA is linked.

set(HEDDLE_CUDA_ROOT "" CACHE PATH "A CUDA toolkit, or NVIDIA's wheels unpacked")
file(GLOB wheels ${HEDDLE_CACHE_DIR}/cuda/*/nvidia/cu13)
set(cuda_roots ${HEDDLE_CUDA_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda
  ${wheels})

find_path(HEDDLE_CUDA_INCLUDE_DIR cuda.h
  HINTS ${cuda_roots} PATH_SUFFIXES include REQUIRED)
find_file(HEDDLE_LIBDEVICE libdevice.10.bc
  HINTS ${cuda_roots} PATH_SUFFIXES nvvm/libdevice REQUIRED)
find_program(HEDDLE_PTXAS ptxas HINTS ${cuda_roots} PATH_SUFFIXES bin)
find_program(HEDDLE_NVDISASM nvdisasm HINTS ${cuda_roots} PATH_SUFFIXES bin)
