heddle_library(HeddlePipeline Pipeline.cpp
  LINK HeddleConversion HeddleEinTransforms HeddleTileTransforms
       HeddleWarpTransforms MLIRTransforms)

heddle_library(HeddleCompiler Compiler.cpp
  LINK HeddlePipeline HeddleSourceToEin HeddleTarget MLIRParser)
