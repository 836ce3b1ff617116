find_library(LEEWAY_STB stb REQUIRED)

leeway_sources(sources .)
leeway_library(report
  SOURCES ${sources}
  PUBLIC leeway_explore
  PRIVATE leeway_advice leeway_display fmt::fmt nlohmann_json::nlohmann_json ${LEEWAY_STB})
target_compile_definitions(leeway_report PRIVATE LEEWAY_VERSION="${PROJECT_VERSION}")
target_compile_options(leeway_report PRIVATE $<$<CONFIG:Release>:-O1>)
leeway_embed(leeway_report report.css)
