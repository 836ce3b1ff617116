leeway_sources(sources .)
leeway_test(search PTX_ONLY
  SOURCES ${sources}
  LIBRARIES leeway_trial
  PROGRAMS leeway leeway-cuda-runner cuda_driver_double)
target_compile_definitions(search_test PRIVATE LEEWAY_DRIVER_DOUBLE_FOLDER="${PROJECT_BINARY_DIR}/tests/cuda/double")
