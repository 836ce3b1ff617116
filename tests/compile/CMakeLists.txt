leeway_test(compile SOURCES compile_test.cpp LIBRARIES leeway_compile)
