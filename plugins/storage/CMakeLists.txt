leeway_sources(sources .)
leeway_library(storage SOURCES ${sources} PUBLIC leeway_technique PRIVATE fmt::fmt)
