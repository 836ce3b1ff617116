# Users' programs link this too, so it takes only header-only dependencies.
leeway_sources(sources .)
leeway_library(install SOURCES ${sources} PUBLIC leeway_support PRIVATE fmt::fmt-header-only)
