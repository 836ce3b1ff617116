leeway_library(merge SOURCES merge.cpp packs.cpp PUBLIC leeway_technique PRIVATE leeway_precision fmt::fmt)
leeway_embed(leeway_merge leeway_merge.cuh)
