heddle_passes(Warp include/heddle/Transforms/Warp/Passes.td)

heddle_library(HeddleWarpTransforms
  Allocate.cpp
  Prefetch.cpp
  PromoteShared.cpp
  Reorder.cpp
  Rings.cpp
  SelectCopies.cpp
  Specialize.cpp
  Synchronize.cpp
  LINK HeddleSchedule HeddleWarp MLIRSCFDialect
  DEPENDS HeddleWarpPassesIncGen)
