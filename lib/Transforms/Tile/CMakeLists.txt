heddle_passes(Tile include/heddle/Transforms/Tile/Passes.td)

heddle_library(HeddleTileTransforms
  BlockRegisters.cpp
  Coalesce.cpp
  CrossWarps.cpp
  Distribute.cpp
  HintCaches.cpp
  Persist.cpp
  SelectMma.cpp
  Webs.cpp
  Widths.cpp
  LINK HeddleSchedule MLIRSCFDialect
  DEPENDS HeddleTilePassesIncGen)
