leeway_library(replicate SOURCES replicate.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_replicate leeway_replicate.cuh)
