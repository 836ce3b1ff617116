leeway_library(elide_sync SOURCES elide_sync.cpp pass_counts.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_elide_sync leeway_sync.cuh)
