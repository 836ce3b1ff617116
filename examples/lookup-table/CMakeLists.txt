# A project of its own: Leeway's build does not include it.
cmake_minimum_required(VERSION 3.25)
project(LookupTable LANGUAGES CXX)

find_package(Leeway 0.1 REQUIRED)

leeway_add_plugin(lookup-table evaluator.cpp lookup_table.cpp percentile.cpp plugin.cpp)
