add_executable(leeway-cuda-runner main.cpp)
target_link_libraries(leeway-cuda-runner PRIVATE leeway_cuda_runner leeway_remote_far fmt::fmt-header-only)
# It is copied to GPU hosts, whose C++ runtime may be older.
target_link_options(leeway-cuda-runner PRIVATE -static-libstdc++ -static-libgcc)
