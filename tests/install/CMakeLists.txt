# The tests run an installed Leeway, and the example plugin as it is built against that.
set(stage ${CMAKE_CURRENT_BINARY_DIR}/stage)
add_test(NAME install.stage COMMAND ${CMAKE_COMMAND}
  -DBUILD=${PROJECT_BINARY_DIR} -DSTAGE=${stage} -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/Stage.cmake)
set_tests_properties(install.stage PROPERTIES FIXTURES_SETUP installation TIMEOUT 600)

add_executable(install_test example_test.cpp installation_test.cpp)
target_link_libraries(install_test PRIVATE leeway_trial GTest::gmock_main)
target_compile_definitions(install_test PRIVATE LEEWAY_STAGE="${stage}")
target_compile_options(install_test PRIVATE -O0)
leeway_unity(install_test)
add_dependencies(install_test leeway_installable)
gtest_discover_tests(install_test TEST_PREFIX install. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES TIMEOUT 600 ENVIRONMENT ${LEEWAY_TEST_CACHE} FIXTURES_REQUIRED installation)

# Never built: it gives the example's files their entries in compile_commands.json, for clang-tidy and editors.
leeway_sources(example ${PROJECT_SOURCE_DIR}/examples/lookup-table)
add_library(lookup_table_by_file OBJECT EXCLUDE_FROM_ALL ${example})
target_include_directories(lookup_table_by_file PRIVATE ${PROJECT_SOURCE_DIR}/core/plugin/include)
