leeway_test(quality SOURCES quality_test.cpp LIBRARIES leeway_quality)
