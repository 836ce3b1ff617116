find_package(CLI11 REQUIRED)

leeway_sources(sources . doctor faults manual reporting search)
add_executable(leeway ${sources})
leeway_unity(leeway)
target_link_libraries(leeway PRIVATE leeway_advice leeway_calibrate leeway_capture leeway_drafter leeway_labs leeway_report
  leeway_wiring CLI11::CLI11 fmt::fmt)
target_compile_definitions(leeway PRIVATE LEEWAY_VERSION="${PROJECT_VERSION}")
leeway_embed(leeway manual/leeway.1.in)
leeway_embed(leeway ${PROJECT_SOURCE_DIR}/packaging/cuda-wheels.txt)
leeway_embed(leeway ${PROJECT_SOURCE_DIR}/packaging/nvdisasm-wheel.txt)
