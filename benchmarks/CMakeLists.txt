find_package(benchmark REQUIRED)

add_executable(toggle_benchmark toggle_benchmark.cpp)
target_link_libraries(toggle_benchmark PRIVATE leeway_testing leeway_wiring benchmark::benchmark_main)
target_compile_definitions(toggle_benchmark PRIVATE LEEWAY_NVCC="${LEEWAY_NVCC}")
