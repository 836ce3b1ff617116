leeway_sources(sources .)
leeway_test(technique PTX_ONLY SOURCES ${sources} LIBRARIES leeway_trial)
