leeway_sources(sources .)
leeway_library(perforate_input SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_perforate_input leeway_perforate_input.cuh)
