leeway_sources(sources .)
leeway_test(labs SOURCES ${sources} LIBRARIES leeway_labs leeway_trial PROGRAMS leeway)
