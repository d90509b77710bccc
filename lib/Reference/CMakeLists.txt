heddle_library(HeddleReference
  Analysis.cpp
  Arithmetic.cpp
  Caches.cpp
  Check.cpp
  CheckReport.cpp
  Elementwise.cpp
  Evaluate.cpp
  Evaluator.cpp
  Execution.cpp
  Intervals.cpp
  Planner.cpp
  Reads.cpp
  Reducer.cpp
  Reductions.cpp
  Sample.cpp
  ScatterTable.cpp
  LINK HeddleFrontend HeddleTensors)

# The inner loops need the vectoriser, and contraction would make the
# reference's bits depend on the host.
target_compile_options(HeddleReference PRIVATE
  $<$<NOT:$<CONFIG:Debug>>:-O3> -ffp-contract=off)
