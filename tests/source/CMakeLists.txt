leeway_sources(sources .)
leeway_test(source SOURCES ${sources} LIBRARIES leeway_trial)
