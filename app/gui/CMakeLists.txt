find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(leeway-gui main.cpp)
target_link_libraries(leeway-gui PRIVATE leeway_views leeway_wiring)
target_compile_definitions(leeway-gui PRIVATE LEEWAY_VERSION="${PROJECT_VERSION}")
