find_package(cereal REQUIRED)

# Users' programs link this too.
leeway_sources(sources recording)
leeway_library(recording SOURCES ${sources} PUBLIC leeway_job PRIVATE leeway_ptx cereal::cereal)
