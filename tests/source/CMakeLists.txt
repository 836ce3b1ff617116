leeway_test(source SOURCES loading_test.cpp sites_test.cpp LIBRARIES leeway_trial)
