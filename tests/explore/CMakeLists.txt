find_package(SQLiteCpp REQUIRED)
leeway_test(explore SOURCES exploration_test.cpp export_test.cpp LIBRARIES leeway_trial SQLiteCpp)
