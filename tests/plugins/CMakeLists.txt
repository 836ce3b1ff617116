leeway_sources(sources . generated)
leeway_test(plugins PTX_ONLY SOURCES ${sources} LIBRARIES leeway_instruction_forms leeway_trial)
