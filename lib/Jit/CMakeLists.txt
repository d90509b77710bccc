heddle_library(HeddleJit
  BuildId.cpp
  CApi.cpp
  Classes.cpp
  DiskCache.cpp
  Files.cpp
  Jit.cpp
  RowLengths.cpp
  TuningRecords.cpp
  LINK HeddleCompiler HeddleFrontend HeddleKernel HeddleTuner)
# The disk cache tells builds of the compiler apart by this.
target_link_options(HeddleJit INTERFACE LINKER:--build-id=sha1)
