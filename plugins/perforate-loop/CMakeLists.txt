leeway_sources(sources .)
leeway_library(perforate_loop SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_perforate_loop leeway_perforate.cuh)
