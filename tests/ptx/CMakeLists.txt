leeway_test(ptx SOURCES analysis_test.cpp parser_test.cpp LIBRARIES leeway_ptx)
