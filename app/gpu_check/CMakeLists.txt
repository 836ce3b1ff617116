find_package(CLI11 REQUIRED)

leeway_library(gpu_check
  SOURCES compare.cpp manifest.cpp pack.cpp report.cpp
  PUBLIC leeway_explore leeway_model
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
leeway_embed(leeway_gpu_check ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)

add_executable(leeway-gpu-check main.cpp)
target_link_libraries(leeway-gpu-check PRIVATE leeway_gpu_check leeway_wiring CLI11::CLI11 fmt::fmt)
add_dependencies(leeway-gpu-check leeway-cuda-runner)
