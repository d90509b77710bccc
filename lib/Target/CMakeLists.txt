heddle_library(HeddleTarget Launches.cpp Ptx.cpp
  LINK HeddleRuntime HeddleWarp MLIRBuiltinToLLVMIRTranslation
       MLIRLLVMToLLVMIRTranslation MLIRNVVMToLLVMIRTranslation LLVMLinker
       LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMPasses)
set_source_files_properties(Ptx.cpp PROPERTIES
  COMPILE_DEFINITIONS HEDDLE_LIBDEVICE="${HEDDLE_LIBDEVICE}"
  OBJECT_DEPENDS ${HEDDLE_LIBDEVICE})
