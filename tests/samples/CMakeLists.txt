add_subdirectory(${PROJECT_SOURCE_DIR}/sample-kernels/scene ${PROJECT_BINARY_DIR}/sample-kernels/scene)
