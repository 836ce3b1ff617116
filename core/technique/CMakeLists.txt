leeway_sources(sources . launch)
leeway_library(technique
  SOURCES ${sources}
  PUBLIC leeway_source
  PRIVATE fmt::fmt)
