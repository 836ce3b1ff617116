find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Test)

# leeway_window_test(NAME SOURCES …) makes the Qt Test program NAME_test, which needs no display.
function(leeway_window_test name)
  add_executable(${name}_test ${ARGN})
  set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
  target_link_libraries(${name}_test PRIVATE leeway_views leeway_testing Qt6::Test)
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME views.${name} COMMAND ${name}_test)
  set_tests_properties(views.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${LEEWAY_TEST_CACHE};QT_QPA_PLATFORM=offscreen;QTEST_DISABLE_STACK_DUMP=1")
endfunction()

leeway_window_test(panels panels_test.cpp)
leeway_window_test(model_views model_views_test.cpp)

leeway_window_test(story story_test.cpp window_driver.cpp)
target_link_libraries(story_test PRIVATE leeway_wiring)
target_compile_definitions(story_test PRIVATE LEEWAY_NVCC="$<$<BOOL:${LEEWAY_NVCC}>:${LEEWAY_NVCC}>")
