find_package(GTest REQUIRED)
include(GoogleTest)

leeway_library(testing PUBLIC leeway_support GTest::gmock)
target_compile_definitions(leeway_testing INTERFACE LEEWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

leeway_library(trial SOURCES trial.cpp PUBLIC leeway_testing leeway_wiring)
target_compile_definitions(leeway_trial PUBLIC LEEWAY_NVCC="${LEEWAY_NVCC}" LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}")

# Tests keep their own cache.
set(LEEWAY_TEST_CACHE "LEEWAY_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")

# leeway_test(NAME [PTX_ONLY] SOURCES … LIBRARIES … [PROGRAMS …]) makes the GoogleTest program NAME_test.
# PROGRAMS are the executables that it starts. PTX_ONLY spares each variant the run of nvdisasm, for tests that
# do not look at the model.
function(leeway_test name)
  cmake_parse_arguments(ARG PTX_ONLY "" "SOURCES;LIBRARIES;PROGRAMS" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} leeway_testing GTest::gmock_main)
  target_compile_options(${name}_test PRIVATE -O0)
  if(NOT name STREQUAL emulator)
    leeway_unity(${name}_test)
  endif()
  if(ARG_PROGRAMS)
    add_dependencies(${name}_test ${ARG_PROGRAMS})
  endif()
  set(ptx_only "")
  if(ARG_PTX_ONLY)
    set(ptx_only ENVIRONMENT_MODIFICATION LEEWAY_NVDISASM=set:)
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 ENVIRONMENT ${LEEWAY_TEST_CACHE} ${ptx_only})
endfunction()

foreach(part support job quality workload draft ptx sass model source technique compile explore calibrate cuda remote
             emulator plugin plugins samples search faults labs cli keeping fuzz sanitize capture views install)
  add_subdirectory(${part})
endforeach()
