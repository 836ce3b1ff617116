leeway_sources(sources .)
leeway_library(labs SOURCES ${sources} PUBLIC leeway_explore PRIVATE leeway_advice fmt::fmt)
