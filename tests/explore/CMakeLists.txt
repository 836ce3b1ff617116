find_package(SQLiteCpp REQUIRED)
leeway_sources(sources .)
leeway_test(explore SOURCES ${sources} LIBRARIES leeway_advice leeway_trial SQLiteCpp)
