leeway_library(bypass_cache SOURCES bypass_cache.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_bypass_cache leeway_bypass_cache.cuh)
