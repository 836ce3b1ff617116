foreach(name moody_plugin unlinked_plugin)
  add_library(${name} MODULE fixtures/${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/core/plugin/include)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

leeway_test(plugin PTX_ONLY SOURCES code_view_test.cpp loading_test.cpp rewrites_test.cpp LIBRARIES leeway_trial
  PROGRAMS moody_plugin unlinked_plugin)
target_compile_definitions(plugin_test PRIVATE LEEWAY_TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
