leeway_test(plugins
  SOURCES aliases_test.cpp merge_test.cpp perforate_loop_test.cpp precision_test.cpp register_cap_test.cpp
  LIBRARIES leeway_trial)
