leeway_test(compile SOURCES compile_commands_test.cpp compile_test.cpp LIBRARIES leeway_compile PROGRAMS leeway-compiler)
