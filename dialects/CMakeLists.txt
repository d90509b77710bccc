# heddle_dialect(<Name> <name> <source>... LINK <library>...)
function(heddle_dialect Name name)
  set(includes -I${CMAKE_CURRENT_SOURCE_DIR})
  foreach(directory IN LISTS MLIR_INCLUDE_DIRS)
    list(APPEND includes -I${directory})
  endforeach()
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${Name})
  set(suffixes h cpp)
  set(parts decls defs)
  foreach(suffix part IN ZIP_LISTS suffixes parts)
    set(stem ${Name}/${Name})
    # The generator of enumerations cannot tell one dialect's from another's.
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${stem}Enums.td)
      set(LLVM_TARGET_DEFINITIONS ${stem}Enums.td)
      mlir_tablegen(${stem}Enums.${suffix}.inc -gen-enum-${part} ${includes})
    endif()
    set(LLVM_TARGET_DEFINITIONS ${stem}Ops.td)
    mlir_tablegen(${stem}Dialect.${suffix}.inc -gen-dialect-${part}
      -dialect=${name} ${includes})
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
heddle_dialect(Tile tile Tile/TileDialect.cpp Tile/TileOps.cpp
  LINK HeddleEin HeddleLayout)
heddle_dialect(Warp warp Warp/WarpDialect.cpp Warp/WarpOps.cpp
  LINK HeddleTile)
