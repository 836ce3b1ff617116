leeway_sources(sources .)
leeway_test(source PTX_ONLY SOURCES ${sources} LIBRARIES leeway_trial)
