leeway_sources(sources . diff launch perforation)
leeway_library(technique
  SOURCES ${sources}
  PUBLIC leeway_source
  PRIVATE fmt::fmt)
leeway_embed(leeway_technique launch/leeway_storage.cuh)
leeway_embed(leeway_technique launch/leeway_storage_host.cuh)
leeway_embed(leeway_technique perforation/leeway_perforation.cuh)
leeway_embed(leeway_technique leeway_loads.cuh)
