find_package(SQLiteCpp REQUIRED)

leeway_library(fuzzed_readers SOURCES exploration_reader.cpp npy_reader.cpp readers.cpp workload_reader.cpp
  PUBLIC leeway_testing
  PRIVATE leeway_explore SQLiteCpp fmt::fmt)
target_compile_options(leeway_fuzzed_readers PRIVATE -O0)
leeway_test(fuzz SOURCES replay_test.cpp LIBRARIES leeway_fuzzed_readers)

add_library(fuzz_entry OBJECT entry.cpp)
target_link_libraries(fuzz_entry PUBLIC leeway_fuzzed_readers)
target_compile_definitions(fuzz_entry PRIVATE LEEWAY_CORPUS="${PROJECT_BINARY_DIR}/corpus")
target_compile_options(fuzz_entry PRIVATE -O0)
if(LEEWAY_SANITIZE STREQUAL fuzz)
  add_executable(leeway-fuzz)
  target_link_libraries(leeway-fuzz PRIVATE fuzz_entry)
  target_link_options(leeway-fuzz PRIVATE -fsanitize=fuzzer)
endif()
