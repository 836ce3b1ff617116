leeway_sources(sources . vector)
leeway_library(storage SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_storage vector/leeway_vector.cuh)
