leeway_sources(sources .)
leeway_library(access SOURCES ${sources} PUBLIC leeway_job PRIVATE fmt::fmt)
