find_package(CLI11 REQUIRED)

add_executable(leeway arguments.cpp calibrate_command.cpp commands.cpp interrupt.cpp json_report.cpp launch_json.cpp
  launch_text.cpp main.cpp progress_line.cpp text_report.cpp text_table.cpp)
target_link_libraries(leeway PRIVATE leeway_advice leeway_calibrate leeway_wiring CLI11::CLI11 fmt::fmt)
target_compile_definitions(leeway PRIVATE LEEWAY_VERSION="${PROJECT_VERSION}")
