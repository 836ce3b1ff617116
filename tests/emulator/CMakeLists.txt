leeway_library(emulator_testing SOURCES jobs.cpp PUBLIC leeway_job PRIVATE Cuda::nvrtc)
target_compile_definitions(leeway_emulator_testing PRIVATE LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}")

leeway_test(emulator
  SOURCES backend_test.cpp kernels_test.cpp
  LIBRARIES leeway_emulator leeway_emulator_backend leeway_emulator_testing
  PROGRAMS leeway-emulator)
