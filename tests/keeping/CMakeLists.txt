find_package(SQLiteCpp REQUIRED)
leeway_sources(sources .)
leeway_test(keeping PTX_ONLY SOURCES ${sources} LIBRARIES leeway_report leeway_trial SQLiteCpp ${LEEWAY_STB} PROGRAMS leeway)
