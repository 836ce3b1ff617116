leeway_library(emulator_testing SOURCES jobs.cpp PUBLIC leeway_job PRIVATE Cuda::nvrtc)
target_compile_definitions(leeway_emulator_testing PRIVATE LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}")

leeway_library(instruction_forms SOURCES fixtures/forms.cpp fixtures/operands.cpp
  PUBLIC leeway_emulator_testing PRIVATE fmt::fmt)
leeway_embed(leeway_instruction_forms ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/forms.txt)

leeway_library(emulator_running SOURCES running.cpp PUBLIC leeway_emulator_llvm leeway_emulator_testing leeway_testing)

find_library(LEEWAY_MPFR mpfr REQUIRED)
leeway_sources(sources .)
list(FILTER sources INCLUDE REGEX "_test.cpp$")
leeway_test(emulator
  SOURCES ${sources} random_kernel.cpp
  LIBRARIES leeway_emulator_running leeway_emulator_backend leeway_instruction_forms ${LEEWAY_MPFR} Cuda::headers fmt::fmt
  PROGRAMS leeway-emulator)

add_executable(leeway-instruction-check fixtures/main.cpp)
target_link_libraries(leeway-instruction-check PRIVATE leeway_emulator leeway_instruction_forms fmt::fmt)

find_package(benchmark REQUIRED)
add_executable(emulator_benchmark benchmark.cpp)
target_link_libraries(emulator_benchmark PRIVATE leeway_emulator_llvm leeway_emulator_testing benchmark::benchmark)
