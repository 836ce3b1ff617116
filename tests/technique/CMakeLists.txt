leeway_test(technique SOURCES composer_test.cpp patch_test.cpp plan_test.cpp LIBRARIES leeway_trial)
