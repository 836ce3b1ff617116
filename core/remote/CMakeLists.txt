leeway_library(remote
  SOURCES slurm_options.cpp ssh_address.cpp
  PUBLIC leeway_support
  PRIVATE fmt::fmt-header-only)
