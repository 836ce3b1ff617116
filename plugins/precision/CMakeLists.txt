leeway_library(precision SOURCES precision.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
leeway_embed(leeway_precision leeway_precision.cuh)
leeway_embed(leeway_precision leeway_compound.cuh)
