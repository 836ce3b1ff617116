leeway_sources(sources .)
leeway_test(cli SOURCES ${sources} LIBRARIES leeway_trial PROGRAMS leeway)
