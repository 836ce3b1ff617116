add_executable(leeway-cuda-runner main.cpp)
target_link_libraries(leeway-cuda-runner PRIVATE leeway_cuda_runner leeway_remote_far fmt::fmt-header-only)
# It is copied to GPU hosts, whose C++ runtime may be older. Unused parts of that runtime would ask for a newer C library.
target_link_options(leeway-cuda-runner PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
