leeway_test(source SOURCES fallback_test.cpp loading_test.cpp meaning_test.cpp refusals_test.cpp sites_test.cpp LIBRARIES leeway_trial)
