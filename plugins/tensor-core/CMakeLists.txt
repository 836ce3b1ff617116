leeway_sources(sources .)
leeway_library(tensor_core SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_tensor_core leeway_tensor_core.cuh)
