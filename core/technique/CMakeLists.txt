leeway_library(technique SOURCES plan.cpp PUBLIC leeway_source PRIVATE fmt::fmt)
