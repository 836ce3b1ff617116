add_subdirectory(${PROJECT_SOURCE_DIR}/sample-kernels/scene ${PROJECT_BINARY_DIR}/sample-kernels/scene)

leeway_sources(sources .)
leeway_test(samples SOURCES ${sources} LIBRARIES leeway_advice leeway_emulator_running leeway_wiring leeway_workload)
# The CPU versions loop over whole pictures.
target_compile_options(samples_test PRIVATE -O1)
