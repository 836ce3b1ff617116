# What a user's own program links in place of the CUDA runtime, or in front of it. app/runtime makes them shared.
leeway_library(runtime_textures SOURCES texture_description.cpp PUBLIC leeway_job Cuda::headers)

leeway_sources(sources stand_in)
leeway_library(stand_in
  SOURCES ${sources}
  PRIVATE leeway_emulator_llvm leeway_install leeway_ptx leeway_recording leeway_runtime_textures fmt::fmt)

leeway_sources(sources recorder)
leeway_library(recorder
  SOURCES ${sources}
  PRIVATE leeway_recording leeway_runtime_textures fmt::fmt-header-only ${CMAKE_DL_LIBS})
foreach(target leeway_stand_in leeway_recorder)
  target_compile_definitions(${target} PRIVATE CUDA_ENABLE_DEPRECATED)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
