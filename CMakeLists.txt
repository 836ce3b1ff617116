cmake_minimum_required(VERSION 3.25)
# LLVM's package needs the C language.
project(Leeway VERSION 0.1.0 LANGUAGES C CXX)

option(LEEWAY_TESTS "Build the tests and benchmarks" ON)
option(LEEWAY_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Targets.cmake)
include(cmake/Cuda.cmake)
include(cmake/Data.cmake)

foreach(part support install remote job access quality workload ptx sass model source technique plugin compile explore
             draft advice calibrate capture labs display report)
  add_subdirectory(core/${part})
endforeach()
add_subdirectory(gpu-backends/cuda)
add_subdirectory(gpu-backends/emulator)
add_subdirectory(gpu-backends/remote)
add_subdirectory(gpu-backends/runtime)
add_subdirectory(plugins)
add_subdirectory(views)
add_subdirectory(app)
add_subdirectory(packaging)

if(LEEWAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
