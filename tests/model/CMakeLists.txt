leeway_test(model SOURCES card_test.cpp occupancy_test.cpp time_model_test.cpp LIBRARIES leeway_model)
