# heddle_dialect(<Name> <name> <source>... LINK <library>...)
function(heddle_dialect Name name)
  set(LLVM_TARGET_DEFINITIONS ${Name}/${Name}Ops.td)
  set(includes -I${CMAKE_CURRENT_SOURCE_DIR})
  foreach(directory IN LISTS MLIR_INCLUDE_DIRS)
    list(APPEND includes -I${directory})
  endforeach()
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${Name})
  set(suffixes h cpp)
  set(parts decls defs)
  foreach(suffix part IN ZIP_LISTS suffixes parts)
    set(stem ${Name}/${Name})
    mlir_tablegen(${stem}Dialect.${suffix}.inc -gen-dialect-${part}
      -dialect=${name} ${includes})
    mlir_tablegen(${stem}Enums.${suffix}.inc -gen-enum-${part} ${includes})
    mlir_tablegen(${stem}Attributes.${suffix}.inc -gen-attrdef-${part}
      -attrdefs-dialect=${name} ${includes})
    mlir_tablegen(${stem}Types.${suffix}.inc -gen-typedef-${part}
      -typedefs-dialect=${name} ${includes})
    mlir_tablegen(${stem}Ops.${suffix}.inc -gen-op-${part} ${includes})
  endforeach()
  add_public_tablegen_target(Heddle${Name}IncGen)
  heddle_library(Heddle${Name} ${ARGN} DEPENDS Heddle${Name}IncGen)
endfunction()

heddle_dialect(Ein ein Ein/EinDialect.cpp Ein/EinOps.cpp Ein/ScalarBuilder.cpp
  LINK MLIRIR MLIRArithDialect MLIRControlFlowInterfaces
       MLIRInferTypeOpInterface MLIRSideEffectInterfaces)
