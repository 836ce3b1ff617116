leeway_test(sass SOURCES sass_test.cpp LIBRARIES leeway_sass)
