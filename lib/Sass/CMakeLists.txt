heddle_library(HeddleSass Tools.cpp)
target_compile_definitions(HeddleSass PRIVATE
  HEDDLE_PTXAS="$<$<BOOL:${HEDDLE_PTXAS}>:${HEDDLE_PTXAS}>"
  HEDDLE_NVDISASM="$<$<BOOL:${HEDDLE_NVDISASM}>:${HEDDLE_NVDISASM}>")
