add_subdirectory(SourceToEin)

heddle_passes(Conversion include/heddle/Conversion/Passes.td)

heddle_library(HeddleConversion
  EinToTile/RaggedSweeps.cpp
  EinToTile/StageTiler.cpp
  EinToTile/SweepTiler.cpp
  EinToTile/TileAccesses.cpp
  EinToTile/TileBlocks.cpp
  EinToTile/TileBuilder.cpp
  EinToTile/TileContractions.cpp
  ToLLVM/OutlineKernels.cpp
  ToLLVM/ScalarsToLLVM.cpp
  WarpToNVVM/Compute.cpp
  WarpToNVVM/Emitter.cpp
  WarpToNVVM/GlobalMemory.cpp
  WarpToNVVM/Reductions.cpp
  WarpToNVVM/SharedMemory.cpp
  WarpToNVVM/Synchronization.cpp
  WarpToNVVM/TensorCores.cpp
  WarpToNVVM/WarpToNVVM.cpp
  LINK HeddleSchedule HeddleWarp MLIRArithToLLVM MLIRControlFlowToLLVM
       MLIRMathToLLVM MLIRNVVMDialect MLIRSCFToControlFlow MLIRSCFTransforms
       MLIRUBToLLVM
  DEPENDS HeddleConversionPassesIncGen)
