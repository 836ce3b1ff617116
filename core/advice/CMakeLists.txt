leeway_library(advice
  SOURCES advice.cpp costs.cpp limit.cpp transit.cpp units.cpp
  PUBLIC leeway_explore
  PRIVATE fmt::fmt)
