leeway_sources(sources .)
leeway_library(perforate_output SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_perforate_output leeway_perforate_output.cuh)
