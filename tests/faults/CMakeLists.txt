leeway_sources(sources .)
leeway_test(faults PTX_ONLY SOURCES ${sources} LIBRARIES leeway_trial leeway_emulator leeway_emulator_testing PROGRAMS leeway)
