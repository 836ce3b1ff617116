leeway_library(wiring
  SOURCES techniques.cpp wiring.cpp
  PUBLIC leeway_explore leeway_install leeway_plugin leeway_remote
  PRIVATE leeway_cuda_backend leeway_emulator_backend leeway_remote_backends
          leeway_merge leeway_perforate_loop leeway_perforate_output leeway_precision leeway_register_cap
          leeway_storage leeway_fast_math leeway_tensor_core leeway_bypass_cache leeway_swizzle leeway_replicate
          leeway_perforate_input leeway_approximate_load leeway_elide_sync)
# Whatever links this starts these programs.
add_dependencies(leeway_wiring leeway-compiler leeway-cuda-runner leeway-emulator leeway-slurm leeway-cudart leeway-recorder)
