add_executable(leeway-scene main.cpp landscape.cpp town.cpp)
target_link_libraries(leeway-scene PRIVATE ${LEEWAY_STB})
set_target_properties(leeway-scene PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
