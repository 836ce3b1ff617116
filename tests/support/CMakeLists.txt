add_executable(echo-worker echo_worker.cpp)
target_link_libraries(echo-worker PRIVATE leeway_support)
leeway_test(support SOURCES support_test.cpp PROGRAMS echo-worker)
