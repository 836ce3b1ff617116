find_package(cereal REQUIRED)

leeway_library(compile
  SOURCES cache.cpp compiler.cpp protocol.cpp tool_log.cpp toolkit.cpp translation_unit.cpp
  PUBLIC leeway_technique leeway_workload
  PRIVATE leeway_install Cuda::headers cereal::cereal fmt::fmt)
leeway_embed(leeway_compile prelude.cuh)
leeway_embed(leeway_compile renames.cuh)

leeway_library(compile_nvrtc SOURCES nvrtc.cpp PUBLIC leeway_compile PRIVATE leeway_install Cuda::headers ${CMAKE_DL_LIBS})
