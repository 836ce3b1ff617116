add_executable(leeway-compiler compile_worker.cpp)
target_link_libraries(leeway-compiler PRIVATE leeway_compile_nvrtc leeway_source_clang)
# NVRTC loads its built-ins by name, which an RPATH serves and a RUNPATH does not.
target_link_options(leeway-compiler PRIVATE -Wl,--disable-new-dtags)
