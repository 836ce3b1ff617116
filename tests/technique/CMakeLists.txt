leeway_sources(sources .)
leeway_test(technique SOURCES ${sources} LIBRARIES leeway_trial)
