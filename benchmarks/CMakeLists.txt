find_package(benchmark REQUIRED)

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Test)
add_executable(toggle_benchmark toggle_benchmark.cpp)
target_link_libraries(toggle_benchmark PRIVATE leeway_testing leeway_views leeway_wiring benchmark::benchmark)
target_compile_definitions(toggle_benchmark PRIVATE LEEWAY_NVCC="${LEEWAY_NVCC}")

add_executable(stall_benchmark stalls/large_case.cpp stalls/main.cpp)
leeway_unity(stall_benchmark)
target_link_libraries(stall_benchmark PRIVATE leeway_testing leeway_views leeway_wiring Qt6::Test fmt::fmt)
target_compile_options(stall_benchmark PRIVATE -O0)

find_package(CLI11 REQUIRED)
add_executable(leeway-score-model score/cases.cpp score/fit.cpp score/main.cpp score/pipeline.cpp score/report.cpp)
leeway_unity(leeway-score-model)
target_link_libraries(leeway-score-model PRIVATE leeway_compile_nvrtc leeway_emulator CLI11::CLI11 fmt::fmt)
target_compile_definitions(leeway-score-model PRIVATE LEEWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(sampling_benchmark sampling_benchmark.cpp)
target_link_libraries(sampling_benchmark PRIVATE leeway_testing leeway_emulator leeway_emulator_testing benchmark::benchmark_main)

find_package(OpenCL REQUIRED)
add_executable(pocl_benchmark pocl/main.cpp pocl/opencl_run.cpp)
target_link_libraries(pocl_benchmark PRIVATE leeway_wiring leeway_emulator_llvm OpenCL::OpenCL fmt::fmt)
target_compile_definitions(pocl_benchmark PRIVATE LEEWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(search_benchmark search/main.cpp search/spaces.cpp)
leeway_unity(search_benchmark)
target_link_libraries(search_benchmark PRIVATE leeway_wiring fmt::fmt)
target_compile_definitions(search_benchmark PRIVATE LEEWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(leeway-train-faults faults/fit.cpp faults/main.cpp)
leeway_unity(leeway-train-faults)
target_link_libraries(leeway-train-faults PRIVATE leeway_wiring fmt::fmt)
