leeway_test(cli SOURCES cli_test.cpp LIBRARIES leeway_trial PROGRAMS leeway)
