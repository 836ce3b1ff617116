find_package(cereal REQUIRED)

leeway_library(compile
  SOURCES cache.cpp compiler.cpp protocol.cpp tool_log.cpp toolkit.cpp translation_unit.cpp
  PUBLIC leeway_technique leeway_workload
  PRIVATE Cuda::headers cereal::cereal fmt::fmt)
target_compile_definitions(leeway_compile PRIVATE LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}" LEEWAY_NVRTC="${LEEWAY_NVRTC}")
leeway_embed(leeway_compile prelude.cuh)
leeway_embed(leeway_compile renames.cuh)

leeway_library(compile_nvrtc SOURCES nvrtc.cpp PUBLIC leeway_compile PRIVATE Cuda::nvrtc)
target_compile_definitions(leeway_compile_nvrtc PRIVATE LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}")
