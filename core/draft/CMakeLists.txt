leeway_sources(sources .)
leeway_library(draft SOURCES ${sources} PUBLIC leeway_job PRIVATE fmt::fmt)
