leeway_sources(sources .)
leeway_test(capture PTX_ONLY
  SOURCES ${sources}
  LIBRARIES leeway_capture nlohmann_json::nlohmann_json
  PROGRAMS leeway cuda_driver_double)
target_compile_definitions(capture_test PRIVATE LEEWAY_DRIVER_DOUBLE_FOLDER="${PROJECT_BINARY_DIR}/tests/cuda/double")
