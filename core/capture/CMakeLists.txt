find_package(cereal REQUIRED)

# Users' programs link this too.
leeway_sources(sources recording)
leeway_library(recording SOURCES ${sources} PUBLIC leeway_job PRIVATE leeway_ptx cereal::cereal)

leeway_sources(sources . program workload)
leeway_library(capture SOURCES ${sources} PUBLIC leeway_draft leeway_explore leeway_recording
  PRIVATE leeway_install fmt::fmt)
target_compile_options(leeway_capture PRIVATE $<$<CONFIG:Release>:-O1>)
leeway_embed(leeway_capture program/removed_api.cuh)
