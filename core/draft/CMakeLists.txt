leeway_sources(sources .)
leeway_library(draft SOURCES ${sources} PUBLIC leeway_job PRIVATE fmt::fmt)

leeway_sources(sources init)
leeway_library(drafter SOURCES ${sources} PUBLIC leeway_draft leeway_explore PRIVATE fmt::fmt)
target_compile_options(leeway_drafter PRIVATE $<$<CONFIG:Release>:-O1>)

leeway_sources(sources edit)
leeway_library(draft_editor SOURCES ${sources} PUBLIC leeway_draft PRIVATE leeway_workload fmt::fmt)
