# What both ends share, and the end on the other machine. leeway-cuda-runner links these, so they take only
# header-only dependencies.
leeway_sources(sources .)
leeway_library(remote_common SOURCES ${sources} PUBLIC leeway_job PRIVATE fmt::fmt-header-only)
leeway_sources(sources far)
leeway_library(remote_far
  SOURCES ${sources}
  PUBLIC leeway_remote_common
  PRIVATE leeway_cuda_backend fmt::fmt-header-only)

leeway_sources(sources ssh slurm)
leeway_library(remote_backends
  SOURCES ${sources}
  PUBLIC leeway_remote leeway_remote_common
  PRIVATE fmt::fmt-header-only)

# They spend their time waiting.
foreach(library common far backends)
  target_compile_options(leeway_remote_${library} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
