heddle_library(HeddleJit
  BuildId.cpp
  CApi.cpp
  Classes.cpp
  DiskCache.cpp
  Jit.cpp
  RowLengths.cpp
  LINK HeddleCompiler HeddleFrontend HeddleKernel)
# The disk cache tells builds of the compiler apart by this.
target_link_options(HeddleJit INTERFACE LINKER:--build-id=sha1)
