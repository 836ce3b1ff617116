leeway_test(model
  SOURCES cache_test.cpp card_test.cpp machine_code_test.cpp occupancy_test.cpp time_model_test.cpp
  LIBRARIES leeway_model)
leeway_test(profile SOURCES profile_test.cpp LIBRARIES leeway_advice leeway_trial fmt::fmt)
