leeway_library(swizzle SOURCES swizzle.cpp layouts.cpp PUBLIC leeway_technique PRIVATE fmt::fmt leeway_model leeway_ptx)
leeway_embed(leeway_swizzle leeway_swizzle.cuh)
