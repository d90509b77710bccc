heddle_passes(Tile include/heddle/Transforms/Tile/Passes.td)

heddle_library(HeddleTileTransforms
  BlockRegisters.cpp
  Coalesce.cpp
  Persist.cpp
  SelectMma.cpp
  Webs.cpp
  LINK HeddleSchedule MLIRSCFDialect
  DEPENDS HeddleTilePassesIncGen)
