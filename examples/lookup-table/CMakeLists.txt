# A project of its own: Leeway's build does not include it.
cmake_minimum_required(VERSION 3.25)
# Tables are worked out while the user waits, so the default is to optimise.
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
project(LookupTable LANGUAGES CXX)

find_package(Leeway 0.1 REQUIRED)

leeway_add_plugin(lookup-table evaluator.cpp lookup_table.cpp percentile.cpp plugin.cpp)
