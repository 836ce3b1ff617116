find_package(SQLiteCpp REQUIRED)
leeway_test(explore
  SOURCES advice_test.cpp exploration_test.cpp export_test.cpp struct_buffers_test.cpp time_left_test.cpp
  LIBRARIES leeway_advice leeway_trial SQLiteCpp)
