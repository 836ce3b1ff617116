leeway_test(quality SOURCES histogram_test.cpp quality_test.cpp LIBRARIES leeway_quality)
