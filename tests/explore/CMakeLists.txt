find_package(SQLiteCpp REQUIRED)
leeway_test(explore SOURCES exploration_test.cpp export_test.cpp struct_buffers_test.cpp time_left_test.cpp LIBRARIES leeway_trial SQLiteCpp)
