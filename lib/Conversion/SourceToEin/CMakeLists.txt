heddle_library(HeddleSourceToEin
  ExprImporter.cpp
  Reductions.cpp
  Request.cpp
  Scalars.cpp
  SourceToEin.cpp
  Statements.cpp
  LINK HeddleEinTransforms HeddleFrontend)
