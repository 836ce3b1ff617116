leeway_sources(sources .)
leeway_library(plugin
  SOURCES ${sources}
  PUBLIC leeway_technique
  PRIVATE leeway_install leeway_quality fmt::fmt ${CMAKE_DL_LIBS})
target_compile_options(leeway_plugin PRIVATE $<$<CONFIG:Release>:-O1>)
