leeway_library(fast_math SOURCES fast_math.cpp PUBLIC leeway_technique PRIVATE leeway_precision fmt::fmt)
leeway_embed(leeway_fast_math leeway_fast_math.cuh)
