leeway_test(plugins SOURCES merge_test.cpp perforate_loop_test.cpp precision_test.cpp register_cap_test.cpp LIBRARIES leeway_trial)
