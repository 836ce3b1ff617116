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

# Those named *_story_test.cpp drive the whole window, with the real techniques and the emulator.
leeway_library(window_driver SOURCES window_driver.cpp PUBLIC leeway_views leeway_testing leeway_wiring Qt6::Test)
target_compile_options(leeway_window_driver PRIVATE -O0)
target_compile_definitions(leeway_window_driver PUBLIC LEEWAY_NVCC="$<$<BOOL:${LEEWAY_NVCC}>:${LEEWAY_NVCC}>")
leeway_sources(stories .)
list(FILTER stories INCLUDE REGEX "story_test.cpp$")
foreach(story IN LISTS stories)
  string(REPLACE _test.cpp "" name ${story})
  leeway_window_test(${name} ${story})
  target_link_libraries(${name}_test PRIVATE leeway_window_driver)
endforeach()
add_dependencies(keeping_story_test leeway-gui)
target_link_libraries(machines_story_test PRIVATE leeway_test_servers)
add_dependencies(manual_story_test leeway)

add_executable(leeway-screenshots screenshots/main.cpp)
target_link_libraries(leeway-screenshots PRIVATE leeway_window_driver)
target_compile_options(leeway-screenshots PRIVATE -O0)
