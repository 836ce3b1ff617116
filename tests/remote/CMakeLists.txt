leeway_library(test_servers SOURCES servers/lab.cpp servers/slurm_cluster.cpp servers/ssh_server.cpp
  PUBLIC leeway_testing
  PRIVATE fmt::fmt)
target_compile_options(leeway_test_servers PRIVATE -O0)
target_compile_definitions(leeway_test_servers PRIVATE
  LEEWAY_DRIVER_DOUBLE="$<TARGET_FILE:cuda_driver_double>" LEEWAY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(leeway_test_servers cuda_driver_double)

leeway_sources(sources .)
leeway_test(remote PTX_ONLY
  SOURCES ${sources}
  LIBRARIES leeway_cuda_backend leeway_remote_backends leeway_remote_far leeway_test_servers
    Cuda::nvrtc nlohmann_json::nlohmann_json
  PROGRAMS leeway)
